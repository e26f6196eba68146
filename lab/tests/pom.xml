<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>dev.ebb</groupId>
    <artifactId>ebb</artifactId>
    <version>0.1.0</version>
    <relativePath>../..</relativePath>
  </parent>
  <artifactId>ebb-cluster-tests</artifactId>
  <description>Ebb as installed on real Kubernetes, driven through its command line.</description>

  <properties>
    <maven.main.skip>true</maven.main.skip>
  </properties>

  <dependencies>
    <dependency>
      <groupId>dev.ebb</groupId>
      <artifactId>ebb-harness</artifactId>
      <version>${project.version}</version>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>dev.ebb</groupId>
      <artifactId>ebb-dist</artifactId>
      <version>${project.version}</version>
      <type>pom</type>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.seleniumhq.selenium</groupId>
      <artifactId>selenium-chrome-driver</artifactId>
      <version>4.53.0</version>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.seleniumhq.selenium</groupId>
      <artifactId>selenium-firefox-driver</artifactId>
      <version>4.53.0</version>
      <scope>test</scope>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-jar-plugin</artifactId>
        <configuration>
          <skipIfEmpty>true</skipIfEmpty>
        </configuration>
      </plugin>
      <plugin>
        <artifactId>maven-failsafe-plugin</artifactId>
        <configuration>
          <!-- So that the classes which share the control plane follow one another. -->
          <runOrder>alphabetical</runOrder>
          <classesDirectory>${project.build.outputDirectory}</classesDirectory>
          <systemPropertyVariables>
            <ebb.version>${project.version}</ebb.version>
          </systemPropertyVariables>
          <environmentVariables>
            <SKIP_EBB_BUILD>true</SKIP_EBB_BUILD>
          </environmentVariables>
        </configuration>
      </plugin>
    </plugins>
  </build>
</project>
