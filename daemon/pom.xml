<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>dev.ebb</groupId>
    <artifactId>ebb</artifactId>
    <version>0.1.0</version>
  </parent>
  <artifactId>ebb-daemon</artifactId>
  <description>What the daemons share: signals, the small HTTP server, and the monitor behind /metrics.</description>

  <dependencies>
    <dependency>
      <groupId>dev.ebb</groupId>
      <artifactId>ebb-common</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>org.slf4j</groupId>
      <artifactId>slf4j-api</artifactId>
    </dependency>
    <!-- The client's model and text format. HTTP is served by the Netty that gRPC brings. -->
    <dependency>
      <groupId>io.prometheus</groupId>
      <artifactId>prometheus-metrics-exposition-textformats</artifactId>
      <version>1.10.0</version>
    </dependency>
  </dependencies>
</project>
