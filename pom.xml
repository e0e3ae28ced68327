<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>

  <groupId>io.clustersecret</groupId>
  <artifactId>clustersecret</artifactId>
  <!-- No Maven artifact is published. charts/clustersecret/Chart.yaml sets the product's version. -->
  <version>unversioned</version>
  <packaging>pom</packaging>
  <name>ClusterSecret for Java</name>
  <description>Puts a Secret into many Kubernetes namespaces and keeps it right.</description>

  <licenses>
    <license>
      <name>Apache-2.0</name>
    </license>
  </licenses>

  <modules>
    <module>common</module>
    <module>certs</module>
    <module>webhook</module>
    <module>controller</module>
    <module>cli</module>
    <module>e2e</module>
  </modules>

  <properties>
    <maven.compiler.release>17</maven.compiler.release>
    <project.build.sourceEncoding>UTF-8</project.build.sourceEncoding>
    <project.build.outputTimestamp>2026-01-01T00:00:00Z</project.build.outputTimestamp>
    <!-- The images' JVM flags, separated by commas; the sandbox uses them too. Java 17 skips those that it lacks.
         On Arm with 64 KiB pages, the JVM refuses a stack of less than 448k. -->
    <jvm.flags>-XX:+IgnoreUnrecognizedVMOptions,-XX:+UseSerialGC,-XX:TieredStopAtLevel=1,-XX:MaxRAMPercentage=50,-Xms12m,-XX:NewRatio=3,-XX:MinHeapFreeRatio=20,-Xss512k,-XX:+UseCompactObjectHeaders,-XX:-UsePerfData,-XX:+ExitOnOutOfMemoryError</jvm.flags>
    <bouncycastle.version>1.87</bouncycastle.version>
    <image.base>eclipse-temurin:25-jre-alpine</image.base>
    <image.name>${project.artifactId}</image.name>
    <image.tag>${chart.appVersion}</image.tag>
    <formatter.version>1.28.0</formatter.version>
    <jib.skip>true</jib.skip>
    <!-- Failsafe no longer heeds -DskipTests by itself. -->
    <skipTests>false</skipTests>
    <skipITs>${skipTests}</skipITs>
    <errorprone>-Xplugin:ErrorProne -XepDisableWarningsInGeneratedCode</errorprone>
  </properties>

  <dependencyManagement>
    <dependencies>
      <!-- First, so that it wins over the Jackson versions that the others ask for. -->
      <dependency>
        <groupId>com.fasterxml.jackson</groupId>
        <artifactId>jackson-bom</artifactId>
        <version>2.21.9</version>
        <type>pom</type>
        <scope>import</scope>
      </dependency>
      <dependency>
        <groupId>org.junit</groupId>
        <artifactId>junit-bom</artifactId>
        <version>6.1.3</version>
        <type>pom</type>
        <scope>import</scope>
      </dependency>
      <dependency>
        <groupId>org.slf4j</groupId>
        <artifactId>slf4j-bom</artifactId>
        <version>2.0.20</version>
        <type>pom</type>
        <scope>import</scope>
      </dependency>
      <dependency>
        <groupId>io.fabric8</groupId>
        <artifactId>kubernetes-client-bom</artifactId>
        <version>7.9.0</version>
        <type>pom</type>
        <scope>import</scope>
      </dependency>
      <dependency>
        <groupId>io.prometheus</groupId>
        <artifactId>simpleclient_bom</artifactId>
        <version>0.16.0</version>
        <type>pom</type>
        <scope>import</scope>
      </dependency>
      <dependency>
        <groupId>io.clustersecret</groupId>
        <artifactId>clustersecret-common</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>io.clustersecret</groupId>
        <artifactId>clustersecret-certs</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>org.mockito</groupId>
        <artifactId>mockito-core</artifactId>
        <version>5.24.0</version>
      </dependency>
      <dependency>
        <groupId>org.awaitility</groupId>
        <artifactId>awaitility</artifactId>
        <version>4.4.0</version>
      </dependency>
    </dependencies>
  </dependencyManagement>

  <dependencies>
    <dependency>
      <groupId>org.jspecify</groupId>
      <artifactId>jspecify</artifactId>
      <version>1.0.1</version>
    </dependency>
    <dependency>
      <groupId>org.junit.jupiter</groupId>
      <artifactId>junit-jupiter</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.assertj</groupId>
      <artifactId>assertj-core</artifactId>
      <version>3.27.7</version>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>net.jqwik</groupId>
      <artifactId>jqwik</artifactId>
      <version>1.9.3</version>
      <scope>test</scope>
    </dependency>
  </dependencies>

  <build>
    <finalName>${project.artifactId}</finalName>
    <pluginManagement>
      <plugins>
        <plugin>
          <artifactId>maven-clean-plugin</artifactId>
          <version>3.5.0</version>
        </plugin>
        <plugin>
          <artifactId>maven-resources-plugin</artifactId>
          <version>3.5.0</version>
        </plugin>
        <plugin>
          <artifactId>maven-compiler-plugin</artifactId>
          <version>3.16.0</version>
          <configuration>
            <compilerArgs>
              <!-- Or the JVM generates and keeps classes for each shape of string concatenation. -->
              <arg>-XDstringConcat=inline</arg>
            </compilerArgs>
          </configuration>
        </plugin>
        <plugin>
          <artifactId>maven-jar-plugin</artifactId>
          <version>3.5.1</version>
          <configuration>
            <!-- Or a second build would shade the jar that the first one shaded. -->
            <forceCreation>true</forceCreation>
            <archive>
              <!-- Scanners would take Maven's version from the descriptor. -->
              <addMavenDescriptor>false</addMavenDescriptor>
              <manifestEntries>
                <Implementation-Title>${project.artifactId}</Implementation-Title>
                <Implementation-Version>${chart.appVersion}</Implementation-Version>
                <Implementation-Build>${build.commit}</Implementation-Build>
              </manifestEntries>
            </archive>
          </configuration>
        </plugin>
        <plugin>
          <artifactId>maven-surefire-plugin</artifactId>
          <version>3.6.1</version>
          <configuration>
            <argLine>-XX:+UseSerialGC -XX:TieredStopAtLevel=1</argLine>
            <properties>
              <configurationParameters>
                jqwik.database =
                jqwik.reporting.onlyfailures = true
              </configurationParameters>
            </properties>
          </configuration>
        </plugin>
        <plugin>
          <artifactId>maven-failsafe-plugin</artifactId>
          <version>3.6.1</version>
        </plugin>
        <plugin>
          <artifactId>maven-shade-plugin</artifactId>
          <version>3.6.2</version>
          <executions>
            <execution>
              <goals>
                <goal>shade</goal>
              </goals>
              <configuration>
                <createDependencyReducedPom>false</createDependencyReducedPom>
                <filters>
                  <filter>
                    <artifact>*:*</artifact>
                    <excludes>
                      <exclude>META-INF/*.SF</exclude>
                      <exclude>META-INF/*.DSA</exclude>
                      <exclude>META-INF/*.RSA</exclude>
                      <exclude>META-INF/MANIFEST.MF</exclude>
                      <exclude>META-INF/DEPENDENCIES</exclude>
                      <exclude>META-INF/jandex.idx</exclude>
                      <exclude>META-INF/versions/*/OSGI-INF/**</exclude>
                      <exclude>**/module-info.class</exclude>
                    </excludes>
                  </filter>
                </filters>
                <transformers>
                  <transformer implementation="org.apache.maven.plugins.shade.resource.ServicesResourceTransformer"/>
                  <transformer implementation="org.apache.maven.plugins.shade.resource.AppendingTransformer">
                    <resource>META-INF/LICENSE</resource>
                  </transformer>
                  <transformer implementation="org.apache.maven.plugins.shade.resource.AppendingTransformer">
                    <resource>META-INF/NOTICE</resource>
                  </transformer>
                  <transformer implementation="org.apache.maven.plugins.shade.resource.ManifestResourceTransformer">
                    <mainClass>${main.class}</mainClass>
                    <manifestEntries>
                      <Implementation-Title>${project.artifactId}</Implementation-Title>
                      <Implementation-Version>${chart.appVersion}</Implementation-Version>
                      <Implementation-Build>${build.commit}</Implementation-Build>
                    </manifestEntries>
                  </transformer>
                </transformers>
              </configuration>
            </execution>
          </executions>
        </plugin>
        <plugin>
          <groupId>com.google.cloud.tools</groupId>
          <artifactId>jib-maven-plugin</artifactId>
          <version>3.5.2</version>
          <configuration>
            <from>
              <image>${image.base}</image>
            </from>
            <to>
              <image>${image.name}:${image.tag}</image>
            </to>
            <container>
              <mainClass>${main.class}</mainClass>
              <jvmFlags>${jvm.flags}</jvmFlags>
              <user>65532:65532</user>
              <labels>
                <org.opencontainers.image.title>${project.artifactId}</org.opencontainers.image.title>
                <org.opencontainers.image.version>${chart.appVersion}</org.opencontainers.image.version>
                <org.opencontainers.image.revision>${build.commit}</org.opencontainers.image.revision>
                <org.opencontainers.image.base.name>${image.base}</org.opencontainers.image.base.name>
                <org.opencontainers.image.licenses>Apache-2.0</org.opencontainers.image.licenses>
              </labels>
            </container>
          </configuration>
        </plugin>
        <plugin>
          <groupId>org.cyclonedx</groupId>
          <artifactId>cyclonedx-maven-plugin</artifactId>
          <version>2.9.3</version>
          <executions>
            <execution>
              <phase>prepare-package</phase>
              <goals>
                <goal>makeBom</goal>
              </goals>
              <configuration>
                <projectType>application</projectType>
                <outputFormat>json</outputFormat>
                <outputName>${project.artifactId}.cdx</outputName>
                <includeProvidedScope>false</includeProvidedScope>
                <!-- It comes from Maven's coordinates, so every version would have the same one. -->
                <includeBomSerialNumber>false</includeBomSerialNumber>
                <skipAttach>true</skipAttach>
              </configuration>
            </execution>
          </executions>
        </plugin>
        <plugin>
          <groupId>com.diffplug.spotless</groupId>
          <artifactId>spotless-maven-plugin</artifactId>
          <version>3.11.0</version>
          <configuration>
            <java>
              <googleJavaFormat>
                <version>${formatter.version}</version>
              </googleJavaFormat>
            </java>
          </configuration>
        </plugin>
      </plugins>
    </pluginManagement>
    <plugins>
      <plugin>
        <artifactId>maven-antrun-plugin</artifactId>
        <version>3.2.0</version>
        <executions>
          <execution>
            <id>find-the-commit</id>
            <phase>validate</phase>
            <goals>
              <goal>run</goal>
            </goals>
            <configuration>
              <target>
                <!-- With its directory named, git ignores a repository that only surrounds these sources. -->
                <exec executable="git" dir="${maven.multiModuleProjectDirectory}" failifexecutionfails="false"
                      outputproperty="git.head" errorproperty="git.error" resultproperty="git.result">
                  <arg line="--git-dir=.git rev-parse --short=12 HEAD"/>
                </exec>
                <!-- Unlike git describe, this sees a new source file, and takes no lock on the index. -->
                <exec executable="git" dir="${maven.multiModuleProjectDirectory}" failifexecutionfails="false"
                      outputproperty="git.changes" errorproperty="git.error">
                  <arg line="--git-dir=.git --no-optional-locks status --porcelain --untracked-files=normal"/>
                </exec>
                <condition property="dirty" value="" else="-dirty">
                  <equals arg1="${git.changes}" arg2=""/>
                </condition>
                <condition property="commit" value="${git.head}${dirty}" else="unknown">
                  <equals arg1="${git.result}" arg2="0"/>
                </condition>
                <echo file="${project.build.directory}/commit.properties" message="build.commit=${commit}"/>
              </target>
            </configuration>
          </execution>
          <execution>
            <!-- CycloneDX's plugin knows only Maven's version. -->
            <id>version-the-sbom</id>
            <phase>package</phase>
            <goals>
              <goal>run</goal>
            </goals>
            <configuration>
              <target>
                <replace dir="${project.build.directory}" includes="*.cdx.json" encoding="UTF-8"
                         token="${project.version}" value="${chart.appVersion}"/>
              </target>
            </configuration>
          </execution>
        </executions>
      </plugin>
      <plugin>
        <!-- Sets chart.appVersion and build.commit for the rest of the build. -->
        <groupId>org.codehaus.mojo</groupId>
        <artifactId>properties-maven-plugin</artifactId>
        <version>1.3.1</version>
        <executions>
          <execution>
            <id>read-the-version</id>
            <phase>initialize</phase>
            <goals>
              <goal>read-project-properties</goal>
            </goals>
            <configuration>
              <files>
                <file>${maven.multiModuleProjectDirectory}/charts/clustersecret/Chart.yaml</file>
              </files>
              <keyPrefix>chart.</keyPrefix>
            </configuration>
          </execution>
          <execution>
            <id>read-the-commit</id>
            <phase>initialize</phase>
            <goals>
              <goal>read-project-properties</goal>
            </goals>
            <configuration>
              <files>
                <file>${project.build.directory}/commit.properties</file>
              </files>
            </configuration>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>

  <profiles>
    <profile>
      <!-- Formatter, linter and nullness checks. -Dquick leaves them out. -->
      <id>checks</id>
      <activation>
        <property>
          <name>!quick</name>
        </property>
      </activation>
      <build>
        <plugins>
          <plugin>
            <groupId>com.diffplug.spotless</groupId>
            <artifactId>spotless-maven-plugin</artifactId>
            <executions>
              <execution>
                <phase>validate</phase>
                <goals>
                  <goal>check</goal>
                </goals>
              </execution>
            </executions>
          </plugin>
          <plugin>
            <artifactId>maven-compiler-plugin</artifactId>
            <configuration>
              <failOnWarning>true</failOnWarning>
              <compilerArgs combine.children="append">
                <arg>-Xlint:all,-processing,-serial,-classfile,-try,-options</arg>
                <arg>-XDcompilePolicy=simple</arg>
                <arg>--should-stop=ifError=FLOW</arg>
              </compilerArgs>
              <annotationProcessorPaths>
                <path>
                  <groupId>com.google.errorprone</groupId>
                  <artifactId>error_prone_core</artifactId>
                  <version>2.42.0</version>
                </path>
                <path>
                  <groupId>com.uber.nullaway</groupId>
                  <artifactId>nullaway</artifactId>
                  <version>0.14.4</version>
                </path>
              </annotationProcessorPaths>
            </configuration>
            <executions>
              <execution>
                <id>default-compile</id>
                <configuration>
                  <compilerArgs combine.children="append">
                    <arg>${errorprone} -Xep:NullAway:ERROR -XepOpt:NullAway:AnnotatedPackages=io.clustersecret -XepOpt:NullAway:ExcludedFieldAnnotations=picocli.CommandLine.Mixin,picocli.CommandLine.Option,picocli.CommandLine.Parameters,picocli.CommandLine.Spec,picocli.CommandLine.ParentCommand</arg>
                  </compilerArgs>
                </configuration>
              </execution>
              <execution>
                <id>default-testCompile</id>
                <configuration>
                  <compilerArgs combine.children="append">
                    <arg>${errorprone} -Xep:NullAway:OFF</arg>
                  </compilerArgs>
                </configuration>
              </execution>
            </executions>
          </plugin>
        </plugins>
      </build>
    </profile>
    <profile>
      <!-- No one version of the formatter runs on both 17 and 25. CI holds the sources to both versions. -->
      <id>jdk-25</id>
      <activation>
        <jdk>[25,)</jdk>
      </activation>
      <properties>
        <formatter.version>1.30.0</formatter.version>
      </properties>
    </profile>
    <profile>
      <!-- For jib:build. A tar file, unlike a registry, holds only one platform. -->
      <id>registry</id>
      <activation>
        <property>
          <name>image.registry</name>
        </property>
      </activation>
      <properties>
        <image.name>${image.registry}/${project.artifactId}</image.name>
        <jib.from.platforms>linux/amd64,linux/arm64</jib.from.platforms>
      </properties>
    </profile>
    <profile>
      <!-- The tests of the tooling, of real lifetimes and of heavy loads, in place of all others. -->
      <id>long</id>
      <build>
        <plugins>
          <plugin>
            <artifactId>maven-surefire-plugin</artifactId>
            <configuration>
              <skip>true</skip>
            </configuration>
          </plugin>
        </plugins>
      </build>
    </profile>
    <profile>
      <!-- Builds the images, and runs the chart's tests with real Pods in place of all others. -->
      <id>pods</id>
      <build>
        <plugins>
          <plugin>
            <artifactId>maven-surefire-plugin</artifactId>
            <configuration>
              <skip>true</skip>
            </configuration>
          </plugin>
          <plugin>
            <groupId>com.google.cloud.tools</groupId>
            <artifactId>jib-maven-plugin</artifactId>
            <executions>
              <execution>
                <phase>pre-integration-test</phase>
                <goals>
                  <goal>buildTar</goal>
                </goals>
              </execution>
            </executions>
          </plugin>
        </plugins>
      </build>
    </profile>
  </profiles>
</project>
