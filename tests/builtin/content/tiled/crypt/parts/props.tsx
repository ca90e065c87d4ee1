<?xml version="1.0" encoding="UTF-8"?>
<tileset version="1.8" name="props" tilewidth="32" tileheight="32" tilecount="8" columns="4">
 <image source="props.png" width="128" height="64"/>
 <tile id="1" type="wall"/>
 <tile id="2">
  <objectgroup draworder="index" id="2">
   <object id="1" x="0" y="0" width="8" height="32"/>
  </objectgroup>
 </tile>
 <tile id="3" type="dummy">
  <properties>
   <property name="health.max" type="int" value="11"/>
   <property name="name" value="Statue"/>
  </properties>
 </tile>
</tileset>
