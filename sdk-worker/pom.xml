<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 http://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>dev.nativesource</groupId>
    <artifactId>nativesource-parent</artifactId>
    <version>0.1.0</version>
  </parent>

  <artifactId>nativesource-worker</artifactId>
  <name>NativeSource worker</name>
  <description>Runs native data sources in a process of their own</description>

  <properties>
    <maven.compiler.testRelease>22</maven.compiler.testRelease>
    <!-- The tests look there for files that were left behind. -->
    <test.jvm.flags>${quick.jvm.flags} -Djava.io.tmpdir=${project.build.directory}</test.jvm.flags>
    <unpublished>false</unpublished>
  </properties>

  <dependencies>
    <dependency>
      <groupId>dev.nativesource</groupId>
      <artifactId>nativesource-api</artifactId>
    </dependency>
    <dependency>
      <groupId>dev.nativesource</groupId>
      <artifactId>nativesource-ffm</artifactId>
      <scope>runtime</scope>
    </dependency>
    <dependency>
      <groupId>org.apache.arrow</groupId>
      <artifactId>arrow-c-data</artifactId>
      <scope>test</scope>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <groupId>org.codehaus.mojo</groupId>
        <artifactId>exec-maven-plugin</artifactId>
        <executions>
          <execution>
            <id>rust-samples</id>
            <phase>process-test-classes</phase>
          </execution>
        </executions>
      </plugin>
      <plugin>
        <artifactId>maven-surefire-plugin</artifactId>
        <configuration>
          <!-- The test kit's tests log through an SLF4J provider that their jar does not declare. -->
          <systemPropertyVariables>
            <slf4j.provider>dev.nativesource.testlibrary.Logs</slf4j.provider>
            <slf4j.internal.verbosity>WARN</slf4j.internal.verbosity>
          </systemPropertyVariables>
        </configuration>
        <executions>
          <execution>
            <!-- The API's contract tests, which the test kit has run in process, once more in a worker. -->
            <id>contract</id>
            <goals>
              <goal>test</goal>
            </goals>
            <configuration>
              <dependenciesToScan>
                <dependency>dev.nativesource:nativesource-testkit</dependency>
              </dependenciesToScan>
              <includes>
                <include>dev/nativesource/boundary/*Test.java</include>
              </includes>
              <excludedGroups>in-process</excludedGroups>
              <systemPropertyVariables>
                <isolated>true</isolated>
              </systemPropertyVariables>
            </configuration>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>

  <profiles>
    <profile>
      <!-- The launcher builds this module without compiling any tests. -->
      <id>test-library</id>
      <activation>
        <property>
          <name>maven.test.skip</name>
          <value>!true</value>
        </property>
      </activation>
      <dependencies>
        <dependency>
          <groupId>dev.nativesource</groupId>
          <artifactId>nativesource-testkit</artifactId>
          <version>${project.version}</version>
          <type>test-jar</type>
          <scope>test</scope>
        </dependency>
      </dependencies>
    </profile>
  </profiles>
</project>
