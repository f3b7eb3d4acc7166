"""Starts parts of Xfce, which all read their settings from one daemon."""

from tests.support.needs import find_program, need_programs

CHANNELS = {
    "xfce4-panel": """
        <property name="configver" type="int" value="2"/>
        <property name="panels" type="array">
          <value type="int" value="1"/>
          <property name="panel-1" type="empty">
            <property name="position" type="string" value="p=8;x=0;y=0"/>
            <property name="position-locked" type="bool" value="true"/>
            <property name="length" type="uint" value="10"/>
            <property name="size" type="uint" value="32"/>
            <property name="plugin-ids" type="array"><value type="int" value="1"/></property>
          </property>
        </property>
        <property name="plugins" type="empty">
          <property name="plugin-1" type="string" value="systray"/>
        </property>""",
    "xfce4-notifyd": """
        <property name="theme" type="string" value="Test"/>
        <property name="initial-opacity" type="double" value="1"/>
        <property name="expire-timeout" type="int" value="600"/>
        <property name="do-fadeout" type="bool" value="false"/>""",
}


def program(name):
    """The path of one of Xfce's daemons."""
    need_programs(name)
    return find_program(name)


def start_settings(screen):
    folder = ".config/xfce4/xfconf/xfce-perchannel-xml"
    if (screen.folder / folder).exists():
        return
    for name, settings in CHANNELS.items():
        channel = f'<channel name="{name}" version="1.0">{settings}</channel>'
        screen.write(f"{folder}/{name}.xml", channel)
    screen.serve(program("xfconfd"))
    screen.wait_for_service("org.xfce.Xfconf")
