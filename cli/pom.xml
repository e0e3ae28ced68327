<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>io.clustersecret</groupId>
    <artifactId>clustersecret</artifactId>
    <version>unversioned</version>
  </parent>

  <artifactId>clustersecret-cli</artifactId>
  <description>The kubectl plugin.</description>

  <properties>
    <main.class>io.clustersecret.cli.PluginCommand</main.class>
    <!-- Where the krew manifest says that the archive is. A release sets it. -->
    <download.url>https://downloads.example.com/clustersecret</download.url>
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
        <groupId>org.cyclonedx</groupId>
        <artifactId>cyclonedx-maven-plugin</artifactId>
      </plugin>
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
      <plugin>
        <artifactId>maven-assembly-plugin</artifactId>
        <version>3.8.0</version>
        <executions>
          <execution>
            <id>krew-archive</id>
            <phase>package</phase>
            <goals>
              <goal>single</goal>
            </goals>
            <configuration>
              <descriptors>
                <descriptor>src/main/krew/archive.xml</descriptor>
              </descriptors>
              <finalName>kubectl-clustersecret</finalName>
              <appendAssemblyId>false</appendAssemblyId>
              <attach>false</attach>
            </configuration>
          </execution>
        </executions>
      </plugin>
      <plugin>
        <artifactId>maven-antrun-plugin</artifactId>
        <executions>
          <execution>
            <id>krew-manifest</id>
            <phase>package</phase>
            <goals>
              <goal>run</goal>
            </goals>
            <configuration>
              <target>
                <checksum file="${project.build.directory}/kubectl-clustersecret.tar.gz" algorithm="SHA-256" property="archive.sha256"/>
                <copy file="src/main/krew/clustersecret.yaml" todir="${project.build.directory}" overwrite="true">
                  <filterset>
                    <filter token="VERSION" value="${chart.appVersion}"/>
                    <filter token="DOWNLOAD_URL" value="${download.url}"/>
                    <filter token="SHA256" value="${archive.sha256}"/>
                  </filterset>
                </copy>
              </target>
            </configuration>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>
</project>
