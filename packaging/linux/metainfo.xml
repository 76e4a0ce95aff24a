<?xml version="1.0" encoding="UTF-8"?>
<component type="desktop-application">
  <id>{app_id}</id>
  <!-- AppStream requires this. It covers this file alone, not the app. -->
  <metadata_license>FSFAP</metadata_license>
  <project_license>MIT</project_license>
  <name>Memlight</name>
  <summary>Find out why an OpenClaw agent forgets</summary>
  <description>
    <p>
      Memlight follows an agent’s memory from the folder on disk to a fresh session, and shows the first
      step that fails. It offers the smallest safe repair, and proves the result.
    </p>
  </description>
  <launchable type="desktop-id">memlight.desktop</launchable>
  <provides>
    <binary>memlight</binary>
  </provides>
  <content_rating type="oars-1.1"/>
  <releases>
    <release version="{version}" date="{date}"/>
  </releases>
</component>
