<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>io.clustersecret</groupId>
    <artifactId>clustersecret</artifactId>
    <version>0.1.0</version>
  </parent>

  <artifactId>clustersecret-cli</artifactId>
  <description>The kubectl plugin.</description>

  <properties>
    <main.class>io.clustersecret.cli.PluginCommand</main.class>
  </properties>

  <dependencies>
    <dependency>
      <groupId>io.clustersecret</groupId>
      <artifactId>clustersecret-common</artifactId>
    </dependency>
    <dependency>
      <groupId>org.snakeyaml</groupId>
      <artifactId>snakeyaml-engine</artifactId>
      <version>3.0.1</version>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-shade-plugin</artifactId>
      </plugin>
      <plugin>
        <!-- Puts the launcher in front of the jar, which makes one executable file. -->
        <groupId>org.skife.maven</groupId>
        <artifactId>really-executable-jar-maven-plugin</artifactId>
        <version>2.1.1</version>
        <configuration>
          <programFile>kubectl-clustersecret</programFile>
          <scriptFile>${project.basedir}/src/main/sh/launcher.sh</scriptFile>
        </configuration>
        <executions>
          <execution>
            <goals>
              <goal>really-executable-jar</goal>
            </goals>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>
</project>
