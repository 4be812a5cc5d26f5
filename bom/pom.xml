<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 http://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <!-- The root POM inherits from this one, so that the versions which only our build needs stay out of it. -->
  <groupId>dev.nativesource</groupId>
  <artifactId>nativesource-bom</artifactId>
  <version>0.1.0</version>
  <packaging>pom</packaging>

  <name>NativeSource BOM</name>
  <description>The versions of NativeSource's artifacts, and of the Arrow that they are built for</description>
  <licenses>
    <license>
      <name>Apache-2.0</name>
      <url>https://www.apache.org/licenses/LICENSE-2.0.txt</url>
    </license>
  </licenses>

  <properties>
    <arrow.version>19.0.0</arrow.version>
  </properties>

  <dependencyManagement>
    <dependencies>
      <dependency>
        <groupId>dev.nativesource</groupId>
        <artifactId>nativesource-api</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>dev.nativesource</groupId>
        <artifactId>nativesource-check</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>dev.nativesource</groupId>
        <artifactId>nativesource-cli</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>dev.nativesource</groupId>
        <artifactId>nativesource-ffm</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>dev.nativesource</groupId>
        <artifactId>nativesource-flink</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>dev.nativesource</groupId>
        <artifactId>nativesource-spark</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>dev.nativesource</groupId>
        <artifactId>nativesource-spark-3.5</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>dev.nativesource</groupId>
        <artifactId>nativesource-trino</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>dev.nativesource</groupId>
        <artifactId>nativesource-wire</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>dev.nativesource</groupId>
        <artifactId>nativesource-worker</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>dev.nativesource</groupId>
        <artifactId>nativesource-adbc</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>dev.nativesource</groupId>
        <artifactId>nativesource-arrow</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>dev.nativesource</groupId>
        <artifactId>nativesource-jsonl</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>dev.nativesource</groupId>
        <artifactId>nativesource-parquet</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>dev.nativesource</groupId>
        <artifactId>nativesource-protobuf</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>org.apache.arrow</groupId>
        <artifactId>arrow-bom</artifactId>
        <version>${arrow.version}</version>
        <type>pom</type>
        <scope>import</scope>
      </dependency>
    </dependencies>
  </dependencyManagement>

  <build>
    <pluginManagement>
      <plugins>
        <plugin>
          <artifactId>maven-install-plugin</artifactId>
          <version>3.1.4</version>
        </plugin>
        <plugin>
          <!-- "mvn spotless:apply" looks for the plugin in every module. -->
          <groupId>com.diffplug.spotless</groupId>
          <artifactId>spotless-maven-plugin</artifactId>
          <version>3.11.0</version>
        </plugin>
      </plugins>
    </pluginManagement>
  </build>
</project>
