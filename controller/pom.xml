<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>io.clustersecret</groupId>
    <artifactId>clustersecret</artifactId>
    <version>unversioned</version>
  </parent>

  <artifactId>clustersecret-controller</artifactId>
  <description>The controller: replication, namespace finalizers and status.</description>

  <properties>
    <main.class>io.clustersecret.controller.ControllerCommand</main.class>
    <jib.skip>false</jib.skip>
  </properties>

  <dependencies>
    <dependency>
      <groupId>io.clustersecret</groupId>
      <artifactId>clustersecret-common</artifactId>
    </dependency>
    <dependency>
      <groupId>io.clustersecret</groupId>
      <artifactId>clustersecret-certs</artifactId>
    </dependency>
    <dependency>
      <groupId>org.awaitility</groupId>
      <artifactId>awaitility</artifactId>
      <scope>test</scope>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <groupId>org.cyclonedx</groupId>
        <artifactId>cyclonedx-maven-plugin</artifactId>
      </plugin>
      <plugin>
        <artifactId>maven-shade-plugin</artifactId>
      </plugin>
    </plugins>
  </build>
</project>
