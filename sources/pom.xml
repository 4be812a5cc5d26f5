<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 http://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>dev.nativesource</groupId>
    <artifactId>nativesource-parent</artifactId>
    <version>0.1.0</version>
  </parent>

  <artifactId>nativesource-sources</artifactId>
  <packaging>pom</packaging>
  <name>NativeSource sources</name>
  <description>Makes a jar of each source, which brings all that a program needs to open it</description>

  <modules>
    <module>cpp_jsonl</module>
    <module>native_adbc</module>
    <module>native_arrow</module>
    <module>native_parquet</module>
    <module>native_protobuf</module>
  </modules>

  <properties>
    <native.skip>false</native.skip>
    <!-- Further options of the package command. -->
    <source.options/>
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
      <groupId>dev.nativesource</groupId>
      <artifactId>nativesource-worker</artifactId>
      <scope>runtime</scope>
    </dependency>
    <dependency>
      <!-- Only so that the package command is built first. -->
      <groupId>dev.nativesource</groupId>
      <artifactId>nativesource-cli</artifactId>
      <scope>provided</scope>
    </dependency>
  </dependencies>

  <build>
    <!-- The launcher builds a library again when anything in its directory changes. -->
    <directory>${repository.root}/sources/target/${project.artifactId}</directory>
    <pluginManagement>
      <plugins>
        <plugin>
          <groupId>org.codehaus.mojo</groupId>
          <artifactId>exec-maven-plugin</artifactId>
          <executions>
            <execution>
              <id>library</id>
              <phase>prepare-package</phase>
              <goals>
                <goal>exec</goal>
              </goals>
              <configuration>
                <executable>${repository.root}/scripts/build-${source.language}</executable>
                <skip>${native.skip}</skip>
              </configuration>
            </execution>
            <execution>
              <id>stage</id>
              <phase>prepare-package</phase>
              <goals>
                <goal>exec</goal>
              </goals>
              <configuration>
                <executable>${repository.root}/scripts/stage-package</executable>
                <commandlineArgs>${source.name} "${project.build.directory}/package" ${source.options}</commandlineArgs>
              </configuration>
            </execution>
          </executions>
        </plugin>
        <plugin>
          <artifactId>maven-jar-plugin</artifactId>
          <configuration>
            <classesDirectory>${project.build.directory}/package</classesDirectory>
            <!-- Unpacking gives the files the package's fixed date. -->
            <forceCreation>true</forceCreation>
            <archive>
              <manifestFile>${project.build.directory}/package/META-INF/MANIFEST.MF</manifestFile>
            </archive>
          </configuration>
        </plugin>
      </plugins>
    </pluginManagement>
  </build>
</project>
