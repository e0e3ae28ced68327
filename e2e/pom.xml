<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>io.clustersecret</groupId>
    <artifactId>clustersecret</artifactId>
    <version>unversioned</version>
  </parent>

  <artifactId>clustersecret-e2e</artifactId>
  <description>The sandbox, the tests against a real API server, and the benchmark.</description>

  <properties>
    <e2e.tags>!pods &amp; !long &amp; !limits</e2e.tags>
    <!-- A test waits for much of its time, so two JVMs share the classes, each with its own clusters. -->
    <e2e.forks>2</e2e.forks>
    <!-- The first digit of their ports. Builds side by side need one each: 1 or 2. -->
    <e2e.ports>2</e2e.ports>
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
      <!-- For the models that common leaves out. -->
      <groupId>io.fabric8</groupId>
      <artifactId>kubernetes-client-api</artifactId>
    </dependency>
    <dependency>
      <!-- For the tests' own client. The product's has no WebSockets, which fabric8's watches need. -->
      <groupId>io.fabric8</groupId>
      <artifactId>kubernetes-httpclient-jdk</artifactId>
    </dependency>
    <dependency>
      <groupId>org.awaitility</groupId>
      <artifactId>awaitility</artifactId>
    </dependency>
    <!-- These three only order the build: they run as processes, never on this class path. -->
    <dependency>
      <groupId>io.clustersecret</groupId>
      <artifactId>clustersecret-controller</artifactId>
      <version>${project.version}</version>
      <type>pom</type>
      <scope>test</scope>
      <exclusions>
        <exclusion>
          <groupId>*</groupId>
          <artifactId>*</artifactId>
        </exclusion>
      </exclusions>
    </dependency>
    <dependency>
      <groupId>io.clustersecret</groupId>
      <artifactId>clustersecret-webhook</artifactId>
      <version>${project.version}</version>
      <type>pom</type>
      <scope>test</scope>
      <exclusions>
        <exclusion>
          <groupId>*</groupId>
          <artifactId>*</artifactId>
        </exclusion>
      </exclusions>
    </dependency>
    <dependency>
      <groupId>io.clustersecret</groupId>
      <artifactId>clustersecret-cli</artifactId>
      <version>${project.version}</version>
      <type>pom</type>
      <scope>test</scope>
      <exclusions>
        <exclusion>
          <groupId>*</groupId>
          <artifactId>*</artifactId>
        </exclusion>
      </exclusions>
    </dependency>
    <dependency>
      <groupId>com.tngtech.archunit</groupId>
      <artifactId>archunit</artifactId>
      <version>1.5.1</version>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>com.networknt</groupId>
      <artifactId>json-schema-validator</artifactId>
      <version>2.0.8</version>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.luaj</groupId>
      <artifactId>luaj-jse</artifactId>
      <version>3.0.1</version>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.testcontainers</groupId>
      <artifactId>testcontainers-k3s</artifactId>
      <version>2.0.5</version>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>io.fabric8</groupId>
      <artifactId>certmanager-model</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>io.fabric8</groupId>
      <artifactId>openshift-model-monitoring</artifactId>
      <scope>test</scope>
    </dependency>
  </dependencies>

  <build>
    <resources>
      <resource>
        <directory>src/main/resources</directory>
        <filtering>true</filtering>
      </resource>
    </resources>
    <plugins>
      <plugin>
        <!-- The class path for hack/e2e-main. -->
        <artifactId>maven-dependency-plugin</artifactId>
        <version>3.8.1</version>
        <executions>
          <execution>
            <phase>package</phase>
            <goals>
              <goal>build-classpath</goal>
            </goals>
            <configuration>
              <includeScope>runtime</includeScope>
              <outputFile>${project.build.directory}/classpath.txt</outputFile>
            </configuration>
          </execution>
        </executions>
      </plugin>
      <plugin>
        <artifactId>maven-failsafe-plugin</artifactId>
        <configuration>
          <argLine>-XX:+UseSerialGC -XX:TieredStopAtLevel=1</argLine>
          <groups>${e2e.tags}</groups>
          <forkCount>${e2e.forks}</forkCount>
          <runOrder>alphabetical</runOrder>
          <systemPropertyVariables>
            <e2e.classArchives>${project.build.directory}/class-archives/${surefire.forkNumber}</e2e.classArchives>
            <e2e.fork>fork-${surefire.forkNumber}</e2e.fork>
          </systemPropertyVariables>
          <environmentVariables>
            <!-- The control plane, kubectl and Helm spend less CPU if they collect garbage less often. -->
            <GOGC>400</GOGC>
            <GOMEMLIMIT>2GiB</GOMEMLIMIT>
            <SANDBOX_PORTS>${e2e.ports}${surefire.forkNumber}000-${e2e.ports}${surefire.forkNumber}999</SANDBOX_PORTS>
          </environmentVariables>
          <properties>
            <configurationParameters>
              jqwik.database =
              jqwik.reporting.onlyfailures = true
              junit.jupiter.execution.timeout.default = 10m
            </configurationParameters>
          </properties>
        </configuration>
        <executions>
          <execution>
            <goals>
              <goal>integration-test</goal>
              <goal>verify</goal>
            </goals>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>

  <profiles>
    <profile>
      <id>pods</id>
      <properties>
        <e2e.tags>pods</e2e.tags>
        <e2e.forks>1</e2e.forks>
      </properties>
    </profile>
    <profile>
      <id>long</id>
      <properties>
        <e2e.tags>long</e2e.tags>
      </properties>
    </profile>
    <profile>
      <!-- Goes with the profile pods, and replaces its tests. -->
      <id>limits</id>
      <properties>
        <e2e.tags>limits</e2e.tags>
      </properties>
    </profile>
  </profiles>
</project>
