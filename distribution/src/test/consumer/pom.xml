<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <groupId>com.example</groupId>
  <artifactId>consumer</artifactId>
  <version>1</version>

  <properties>
    <maven.compiler.source>17</maven.compiler.source>
    <maven.compiler.target>17</maven.compiler.target>
    <exec.executable>${java.home}/bin/java</exec.executable>
    <exec.args>--enable-native-access=ALL-UNNAMED --add-opens=java.base/java.nio=ALL-UNNAMED -Dsun.misc.unsafe.memory.access=allow -cp %classpath PrintIds</exec.args>
  </properties>

  <dependencies>
    <dependency>
      <groupId>dev.nativesource</groupId>
      <artifactId>nativesource-ffm</artifactId>
      <version>${nativesource.version}</version>
    </dependency>
    <dependency>
      <groupId>com.example</groupId>
      <artifactId>rust-range</artifactId>
      <version>1</version>
      <scope>runtime</scope>
    </dependency>
  </dependencies>
</project>
