<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>dev.ebb</groupId>
    <artifactId>ebb</artifactId>
    <version>0.1.0</version>
  </parent>
  <artifactId>ebb-bench</artifactId>
  <description>The Java of the benchmarks. Their scripts run it from source; the build only checks it.</description>

  <dependencies>
    <dependency>
      <groupId>dev.ebb</groupId>
      <artifactId>ebb-operator</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>dev.ebb</groupId>
      <artifactId>ebb-testbed</artifactId>
      <version>${project.version}</version>
    </dependency>
  </dependencies>
</project>
