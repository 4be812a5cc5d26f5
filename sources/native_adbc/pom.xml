<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 http://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>dev.nativesource</groupId>
    <artifactId>nativesource-sources</artifactId>
    <version>0.1.0</version>
  </parent>

  <artifactId>nativesource-adbc</artifactId>
  <name>NativeSource native_adbc</name>
  <description>Reads the tables of a database through its ADBC driver</description>

  <properties>
    <source.name>native_adbc</source.name>
    <source.language>rust</source.language>
  </properties>

  <build>
    <plugins>
      <plugin>
        <groupId>org.codehaus.mojo</groupId>
        <artifactId>exec-maven-plugin</artifactId>
      </plugin>
    </plugins>
  </build>
</project>
