<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 http://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>dev.nativesource</groupId>
    <artifactId>nativesource-parent</artifactId>
    <version>0.1.0</version>
    <relativePath>../../pom.xml</relativePath>
  </parent>

  <artifactId>nativesource-source-tests</artifactId>
  <name>NativeSource sample source tests</name>
  <description>Runs the sample sources from Java, and compares them with Spark, DuckDB, pyarrow and public test files</description>

  <properties>
    <maven.compiler.release>22</maven.compiler.release>
    <maven.install.skip>true</maven.install.skip>
    <test.jvm.flags>${spark.jvm.flags} ${quick.jvm.flags} -Djava.library.path=${rust.samples}</test.jvm.flags>
  </properties>

  <dependencies>
    <!-- First, so that Spark's versions of Jackson and Netty win over Arrow's. -->
    <dependency>
      <groupId>org.apache.spark</groupId>
      <artifactId>spark-sql_2.13</artifactId>
      <version>${spark.version}</version>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.apache.spark</groupId>
      <artifactId>spark-protobuf_2.13</artifactId>
      <version>${spark.version}</version>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>dev.nativesource</groupId>
      <artifactId>nativesource-ffm</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>dev.nativesource</groupId>
      <artifactId>nativesource-spark</artifactId>
      <version>${project.version}</version>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.duckdb</groupId>
      <artifactId>duckdb_jdbc</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>dev.nativesource</groupId>
      <artifactId>nativesource-worker</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>dev.nativesource</groupId>
      <artifactId>nativesource-testkit</artifactId>
      <version>${project.version}</version>
      <type>test-jar</type>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>software.amazon.nio.s3</groupId>
      <artifactId>aws-java-nio-spi-for-s3</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>com.google.jimfs</groupId>
      <artifactId>jimfs</artifactId>
      <scope>test</scope>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-surefire-plugin</artifactId>
        <configuration>
          <!-- The names of partition directories are UTF-8. -->
          <environmentVariables>
            <LC_ALL>C.UTF-8</LC_ALL>
            <AWS_EC2_METADATA_DISABLED>true</AWS_EC2_METADATA_DISABLED>
          </environmentVariables>
        </configuration>
      </plugin>
      <plugin>
        <groupId>io.github.ascopes</groupId>
        <artifactId>protobuf-maven-plugin</artifactId>
        <executions>
          <execution>
            <goals>
              <goal>generate-test</goal>
            </goals>
            <configuration>
              <javaEnabled>false</javaEnabled>
              <outputDescriptorFile>${project.build.directory}/test.desc</outputDescriptorFile>
              <outputDescriptorIncludeImports>true</outputDescriptorIncludeImports>
              <!-- The well-known types. -->
              <importDependencies>
                <importDependency>
                  <groupId>com.google.protobuf</groupId>
                  <artifactId>protobuf-java</artifactId>
                  <version>${protobuf.version}</version>
                </importDependency>
              </importDependencies>
            </configuration>
          </execution>
        </executions>
      </plugin>
      <plugin>
        <groupId>org.codehaus.mojo</groupId>
        <artifactId>exec-maven-plugin</artifactId>
        <executions>
          <execution>
            <id>rust-samples</id>
            <phase>process-test-classes</phase>
          </execution>
          <execution>
            <id>cpp-samples</id>
            <phase>process-test-classes</phase>
          </execution>
          <execution>
            <id>pyarrow</id>
            <phase>process-test-classes</phase>
            <goals>
              <goal>exec</goal>
            </goals>
            <configuration>
              <executable>${project.basedir}/fetch-pyarrow</executable>
              <skip>${skipTests}</skip>
            </configuration>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>
</project>
