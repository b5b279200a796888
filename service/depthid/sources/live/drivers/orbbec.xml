<?xml version="1.0" encoding="UTF-8"?>
<!-- Laid over the SDK's own settings, with which it broadcasts on the network and writes logs into the working folder. -->
<Config>
  <ConfigStandardVersion>1.1</ConfigStandardVersion>
  <Log>
    <FileLogLevel>5</FileLogLevel>
    <ConsoleLogLevel>3</ConsoleLogLevel>
  </Log>
  <Device>
    <EnumerateNetDevice>false</EnumerateNetDevice>
  </Device>
</Config>
