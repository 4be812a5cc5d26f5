<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 http://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>dev.nativesource</groupId>
    <artifactId>nativesource-parent</artifactId>
    <version>0.1.0</version>
  </parent>

  <artifactId>nativesource-spark-3.5</artifactId>
  <name>NativeSource for Spark 3.5</name>
  <description>The Spark adapter, built for Spark 3.5 with Scala 2.12</description>

  <properties>
    <shared>${project.basedir}/../sdk-spark/src</shared>
    <scala.line>2.12</scala.line>
    <oldest.spark>3.5.0</oldest.spark>
    <oldest.hadoop>3.3.4</oldest.hadoop>
    <unpublished>false</unpublished>
  </properties>

  <dependencies>
    <!-- First, so that Spark's versions of Jackson and Netty win over Arrow's. -->
    <dependency>
      <groupId>org.apache.spark</groupId>
      <artifactId>spark-sql_2.12</artifactId>
      <version>${spark3.version}</version>
      <scope>provided</scope>
    </dependency>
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
      <groupId>dev.nativesource</groupId>
      <artifactId>nativesource-worker</artifactId>
      <scope>runtime</scope>
    </dependency>
    <!-- For the bundle alone. -->
    <dependency>
      <groupId>org.apache.arrow</groupId>
      <artifactId>arrow-memory-unsafe</artifactId>
      <scope>runtime</scope>
      <optional>true</optional>
    </dependency>
  </dependencies>

  <build>
    <sourceDirectory>${shared}/main/java</sourceDirectory>
    <resources>
      <resource>
        <directory>${shared}/main/resources</directory>
      </resource>
    </resources>
    <plugins>
      <plugin>
        <groupId>org.codehaus.mojo</groupId>
        <artifactId>build-helper-maven-plugin</artifactId>
        <executions>
          <execution>
            <id>version-sources</id>
            <goals>
              <goal>add-source</goal>
            </goals>
            <configuration>
              <sources>${shared}/main/spark3</sources>
            </configuration>
          </execution>
        </executions>
      </plugin>
      <plugin>
        <artifactId>maven-dependency-plugin</artifactId>
        <executions>
          <execution>
            <id>oldest-spark</id>
            <phase>process-test-classes</phase>
          </execution>
        </executions>
      </plugin>
      <plugin>
        <artifactId>maven-shade-plugin</artifactId>
        <executions>
          <execution>
            <id>spark-bundle</id>
            <phase>package</phase>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>
</project>
