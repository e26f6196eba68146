<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>dev.ebb</groupId>
    <artifactId>ebb</artifactId>
    <version>0.1.0</version>
  </parent>
  <artifactId>ebb-demo</artifactId>
  <description>A small shop on one machine, observed by a real agent and controller.</description>

  <dependencies>
    <dependency>
      <groupId>dev.ebb</groupId>
      <artifactId>ebb-agent</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>dev.ebb</groupId>
      <artifactId>ebb-controller</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>dev.ebb</groupId>
      <artifactId>ebb-page</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>dev.ebb</groupId>
      <artifactId>ebb-testbed</artifactId>
      <version>${project.version}</version>
    </dependency>
  </dependencies>

  <build>
    <resources>
      <resource>
        <directory>../test-fixtures</directory>
        <targetPath>dev/ebb/demo</targetPath>
        <includes>
          <include>shop.pcap</include>
          <include>shop.yaml</include>
        </includes>
      </resource>
    </resources>
  </build>
</project>
