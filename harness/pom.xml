<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>dev.ebb</groupId>
    <artifactId>ebb</artifactId>
    <version>0.1.0</version>
  </parent>
  <artifactId>ebb-harness</artifactId>
  <description>What tests share: the conditions for a kernel, the lab, and the check of generated files. It is not shipped.</description>

  <dependencies>
    <dependency>
      <groupId>dev.ebb</groupId>
      <artifactId>ebb-testbed</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>org.junit.jupiter</groupId>
      <artifactId>junit-jupiter-api</artifactId>
      <scope>compile</scope>
    </dependency>
  </dependencies>
</project>
