<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>io.clustersecret</groupId>
    <artifactId>clustersecret</artifactId>
    <version>unversioned</version>
  </parent>

  <artifactId>clustersecret-webhook</artifactId>
  <description>The admission webhook.</description>

  <properties>
    <main.class>io.clustersecret.webhook.WebhookCommand</main.class>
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
      <groupId>io.javalin</groupId>
      <artifactId>javalin</artifactId>
      <version>7.3.0</version>
    </dependency>
    <dependency>
      <groupId>org.mockito</groupId>
      <artifactId>mockito-core</artifactId>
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
        <executions>
          <execution>
            <configuration>
              <filters combine.children="append">
                <filter>
                  <!-- Reading a kubeconfig would load every class named here. We use none. -->
                  <artifact>io.fabric8:*</artifact>
                  <excludes>
                    <exclude>META-INF/services/io.fabric8.kubernetes.api.model.KubernetesResource</exclude>
                  </excludes>
                </filter>
              </filters>
            </configuration>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>
</project>
