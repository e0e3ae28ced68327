<?xml version="1.0" encoding="UTF-8"?>
<assembly xmlns="http://maven.apache.org/ASSEMBLY/2.2.0">
  <id>krew</id>
  <formats>
    <format>tar.gz</format>
  </formats>
  <includeBaseDirectory>false</includeBaseDirectory>
  <files>
    <file>
      <source>${project.build.directory}/kubectl-clustersecret</source>
      <fileMode>0755</fileMode>
    </file>
    <file>
      <source>${project.basedir}/../LICENSE</source>
      <fileMode>0644</fileMode>
    </file>
  </files>
</assembly>
