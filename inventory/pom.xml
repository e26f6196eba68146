<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>dev.ebb</groupId>
    <artifactId>ebb</artifactId>
    <version>0.1.0</version>
  </parent>
  <artifactId>ebb-inventory</artifactId>
  <description>Who held which address, when: pods, owners, Services and nodes, live or from a file.</description>

  <properties>
    <!-- These tests compute for long. -->
    <ebb.test.jit>-XX:TieredStopAtLevel=4</ebb.test.jit>
  </properties>

  <dependencies>
    <dependency>
      <groupId>dev.ebb</groupId>
      <artifactId>ebb-kube</artifactId>
      <version>${project.version}</version>
    </dependency>
  </dependencies>
</project>
