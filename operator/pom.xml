<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>dev.ebb</groupId>
    <artifactId>ebb</artifactId>
    <version>0.1.0</version>
  </parent>
  <artifactId>ebb-operator</artifactId>
  <description>All that changes the cluster: sleep, sizing, the webhook, and what the commands do to rules.</description>

  <properties>
    <!-- These tests compute for long. -->
    <ebb.test.jit>-XX:TieredStopAtLevel=4</ebb.test.jit>
  </properties>

  <dependencies>
    <dependency>
      <groupId>dev.ebb</groupId>
      <artifactId>ebb-controller</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>dev.ebb</groupId>
      <artifactId>ebb-harness</artifactId>
      <version>${project.version}</version>
      <scope>test</scope>
    </dependency>
  </dependencies>
</project>
