#!/usr/bin/python3
"""Types into a real GTK field through a real input method, with the expander running.

usage: x11.py PATH/TO/expander ibus|fcitx5 [unittest arguments]

It starts its own X server, session bus and home folder. docs/expander.md lists the packages.
"""
import json
import os
import subprocess
import sys
import tempfile
import threading
import time
import unittest
from concurrent.futures import Future
from pathlib import Path

EXPANDER, IME = os.path.abspath(sys.argv[1]), sys.argv[2]
if "JOGAK_TEST_HOME" not in os.environ:
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as home:
        environment = {
            "PATH": os.environ["PATH"], "LANG": "C.UTF-8", "NO_AT_BRIDGE": "1",
            "HOME": home, "XDG_RUNTIME_DIR": home, "JOGAK_TEST_HOME": home,
            "GSETTINGS_BACKEND": "memory", "GTK_IM_MODULE": IME.rstrip("5"),
        }
        command = ["xvfb-run", "-a", "dbus-run-session", sys.executable, *sys.argv]
        sys.exit(subprocess.call(command, env=environment))

# GTK must be loaded after the display exists, and after its version and name are set.
# ruff: noqa: E402
import gi

gi.require_versions({"Gtk": "3.0", "Gdk": "3.0"})
from gi.repository import GLib

GLib.set_prgname("field")
from gi.repository import Gdk, GdkPixbuf, Gio, Gtk

HOME = Path(os.environ["HOME"])
DATA = HOME / ".config/jogak-expander"
LONG = "".join(chr(0xAC00 + 53 * index) for index in range(200))
MATCHES = [
    {"trigger": "마찬", "replace": "마찬가지"},
    {"trigger": "곡", "replace": "song", "full_composite": True},
    {"trigger": "ㅈㅈ", "replace": LONG},
    {"trigger": "brb", "replace": "back soon"},
    {"trigger": "QQ", "replace": LONG[:60] + "ok"},
    {"trigger": ";b", "replace": "<b>|_|</b>\n🍎"},
    {"trigger": ";h", "replace": "아하", "keep_composite": True},
    {"trigger": ";c", "replace_command": "sleep 0.3; echo 출력"},
    {"trigger": ";s", "replace_command": "sleep 60"},
    {"trigger": ";i", "replace_image": str(HOME / "dot.png")},
]
notifications, tray_names, pasted = [], [], []


def on_gtk(function, *arguments):
    result = Future()
    GLib.idle_add(lambda: result.set_result(function(*arguments)))
    return result.result(30)


def until(condition, seconds=30):
    deadline = time.monotonic() + seconds
    while not condition() and time.monotonic() < deadline:
        time.sleep(0.05)
    return condition()


def xdotool(*arguments):
    subprocess.run(["xdotool", *arguments], check=True)


def keys(text, delay=40):
    xdotool("type", "--delay", str(delay), text)


def save(path, value):
    """Saves by rename, as many editors do."""
    path.parent.mkdir(parents=True, exist_ok=True)
    (HOME / "draft").write_text(value if isinstance(value, str) else json.dumps(value))
    (HOME / "draft").rename(path)


def serve(name, path, method, signature, record):
    """Stands in for the desktop's notification server or tray."""
    arguments = "".join(f"<arg type='{kind}'/>" for kind in signature)
    node = Gio.DBusNodeInfo.new_for_xml(
        f"<node><interface name='{name}'><method name='{method}'>{arguments}</method>"
        "<property name='IsStatusNotifierHostRegistered' type='b' access='read'/></interface></node>"
    )

    def called(_bus, _sender, _path, _interface, _method, values, invocation):
        record(values)
        invocation.return_value(None)

    bus.register_object(path, node.interfaces[0], called, lambda *_: GLib.Variant("b", True))
    Gio.bus_own_name_on_connection(bus, name, 0)


def call(name, path, interface, method, signature, *values):
    return bus.call_sync(name, path, interface, method, GLib.Variant(signature, values), None, 0, -1)


class Desktop(unittest.TestCase):
    hangeul = False

    @classmethod
    def setUpClass(cls):
        def start(*command, **options):
            process = subprocess.Popen(command, **options)
            cls.addClassCleanup(process.wait)
            cls.addClassCleanup(process.terminate)
            return process

        def succeeds(*command):
            return lambda: subprocess.run(command, capture_output=True).returncode == 0

        if IME == "ibus":
            start("ibus-daemon", "--panel=disable", "--emoji-extension=disable")
            assert until(succeeds("ibus", "list-engine"))
        else:
            save(HOME / ".config/fcitx5/profile", "[Groups/0]\nName=Default\nDefault Layout=us\n"
                 "DefaultIM=hangul\n[Groups/0/Items/0]\nName=keyboard-us\n"
                 "[Groups/0/Items/1]\nName=hangul\n[GroupOrder]\n0=Default\n")
            start("fcitx5", "--disable=notificationitem,notifications", stderr=subprocess.DEVNULL)
            assert until(lambda: call("org.freedesktop.DBus", "/", "org.freedesktop.DBus",
                                      "NameHasOwner", "(s)", "org.fcitx.Fcitx5")[0])
        save(DATA / "match/matches.json5", {"matches": MATCHES})
        cls.expander = start(EXPANDER, stderr=os.open(HOME / "log", os.O_WRONLY | os.O_CREAT))
        assert until(lambda: notifications), (HOME / "log").read_text()
        cls.view = on_gtk(cls.open_field)
        xdotool("search", "--sync", "--onlyvisible", "--name", "^Field$", "windowfocus", "--sync")
        xdotool("mousemove", "300", "250")
        if IME == "ibus":
            subprocess.run(["ibus", "engine", "hangul"], capture_output=True)
        time.sleep(3)

    @classmethod
    def open_field(cls):
        window = Gtk.Window(title="Field", default_width=400, default_height=300)
        view = Gtk.TextView(wrap_mode=Gtk.WrapMode.CHAR)
        cls.clipboard = Gtk.Clipboard.get(Gdk.SELECTION_CLIPBOARD)
        view.connect("paste-clipboard", lambda _: pasted.append(cls.clipboard.wait_for_image()))
        window.add(view)
        window.show_all()
        return view

    def setUp(self):
        self.mode(hangeul=False)
        xdotool("key", "End")
        time.sleep(0.3)
        on_gtk(self.view.get_buffer().set_text, "")

    def mode(self, hangeul):
        if Desktop.hangeul != hangeul:
            xdotool("key", "Hangul")
            Desktop.hangeul = hangeul

    def expect(self, expected):
        def text():
            return on_gtk(lambda: self.view.get_buffer().props.text)
        until(lambda: text() == expected, 10)
        # It must also stay that way.
        time.sleep(0.4)
        self.assertTrue(text() == expected, f"the field has\n{text()}\nand not\n{expected}")

    def reload(self, path, value):
        notifications.clear()
        save(DATA / path, value)
        self.assertTrue(until(lambda: any("ready" in text for text in notifications)))

    def test_a_korean_trigger_fires(self):
        self.mode(hangeul=True)
        keys("akcks ")
        self.expect("마찬가지 ")
        # By now the mode comes from the input method, not from counting keys.
        time.sleep(1.5)
        keys("akcksfh ")
        self.expect("마찬가지 마찬가지로 ")

    def test_full_composite_waits_for_the_commit(self):
        self.mode(hangeul=True)
        keys("rhrk rhrdl rhr.")
        self.expect("고가 song이 song.")

    def test_a_long_replacement_arrives_whole(self):
        self.mode(hangeul=True)
        keys("ww")
        self.expect(LONG)

    def test_fast_typing_during_a_replacement_is_kept_in_order(self):
        self.mode(hangeul=True)
        keys("wwdkssudgktpdy Rkcl akcksdla.", delay=10)
        self.expect(LONG + "안녕하세요 까치 마찬가지임.")

    def test_a_burst_of_triggers_loses_nothing(self):
        keys("brb, One; " * 8, delay=0)
        self.expect("back soon, One; " * 8)

    def test_a_held_shift_changes_nothing_and_stays_held(self):
        xdotool("keydown", "Shift_L", "key", "24", "24", "38")
        self.expect(LONG[:60] + "okA")
        xdotool("key", "56", "keyup", "Shift_L", "key", "54")
        self.expect(LONG[:60] + "okABc")

    def test_caps_lock_changes_nothing_and_stays_on(self):
        xdotool("key", "Caps_Lock", "56", "27", "56", "38")
        self.expect("back soonA")
        xdotool("key", "Caps_Lock", "38")
        self.expect("back soonAa")

    def test_a_click_in_mid_syllable_resets(self):
        self.mode(hangeul=True)
        keys("akck")
        time.sleep(0.5)
        xdotool("click", "1")
        time.sleep(0.5)
        before = on_gtk(lambda: self.view.get_buffer().props.text)
        keys("s akcks")
        until(lambda: on_gtk(lambda: self.view.get_buffer().props.text).endswith(" 마찬가지"))
        after = on_gtk(lambda: self.view.get_buffer().props.text)
        self.assertTrue(after.startswith(before))
        self.assertEqual(after.count("가지"), 1, after)

    def test_a_repeating_key_resets(self):
        keys("12br")
        xdotool("keydown", "BackSpace", "sleep", "1.5", "keyup", "BackSpace")
        keys("rb")
        self.expect("rb")

    def test_the_caret_and_the_composition_are_placed(self):
        keys(";bhi;h")
        Desktop.hangeul = True
        keys("s ")
        self.expect("<b>hi아한 </b>\n🍎")

    def test_commands_run_within_their_limit(self):
        keys(";c! ;s?")
        self.expect("출력! ;s?")
        self.assertTrue(any("time limit" in text for text in notifications))

    def test_an_image_is_pasted_and_the_clipboard_restored(self):
        GdkPixbuf.Pixbuf.new(0, False, 8, 7, 5).savev(str(HOME / "dot.png"), "png", [], [])
        on_gtk(self.clipboard.set_text, "mine", -1)
        time.sleep(0.3)
        keys(";i")
        self.assertTrue(until(lambda: pasted))
        self.assertEqual((pasted[0].get_width(), pasted[0].get_height()), (7, 5))
        self.assertTrue(until(lambda: on_gtk(self.clipboard.wait_for_text) == "mine"))
        self.expect("")

    def test_hotkeys_and_overrides(self):
        for _ in range(2):
            xdotool("key", "ctrl+shift+alt+s")
            keys("brb ")
        self.expect("brb back soon ")
        xdotool("key", "ctrl+shift+alt+d")
        self.assertTrue(until(lambda: on_gtk(self.clipboard.wait_for_text) == "Field"))
        self.reload("config.json5", {"program_overrides": [{"programs": ["Field"], "disable": True}]})
        keys("brb ")
        self.expect("brb back soon brb ")
        self.reload("config.json5", {"undo_with_backspace": True})
        keys("brb\b")
        self.expect("brb back soon brb brb")
        self.reload("config.json5", {})

    def test_a_broken_file_keeps_the_last_good_matches(self):
        self.reload("match/matches.json5", "{\nmatches: [<")
        self.assertRegex(notifications[0], "matches.json5:2: .*&lt;")
        keys("brb")
        self.expect("back soon")
        self.reload("match/matches.json5", {"matches": MATCHES})

    def test_zz_one_instance_a_tray_menu_and_no_record_of_typing(self):
        second = subprocess.run([EXPANDER], capture_output=True, text=True, timeout=30)
        self.assertIn("already running", second.stderr)
        keys("hunter2")

        def choose(label):
            menu = (tray_names[0], "/MenuBar", "com.canonical.dbusmenu")
            def items():
                return call(*menu, "GetLayout", "(iias)", 0, -1, [])[1][2]
            def find():
                return [number for number, item, _ in items() if item["label"] == label]
            call(*menu, "Event", "(isvu)", until(find)[0], "clicked", GLib.Variant("i", 0), 0)

        choose("Turn Off")
        choose("Turn On")
        notifications.clear()
        choose("Reload All Match Files")
        self.assertTrue(until(lambda: notifications))
        choose("Exit")
        self.assertEqual(self.expander.wait(30), 0)
        for path in [HOME / "log", *DATA.rglob("*.*")]:
            self.assertNotIn(b"hunter", path.read_bytes())


bus = Gio.bus_get_sync(Gio.BusType.SESSION)
serve("org.freedesktop.Notifications", "/org/freedesktop/Notifications", "Notify",
      ["s", "u", "s", "s", "s", "as", "a{sv}", "i"], lambda values: notifications.append(values[4]))
serve("org.kde.StatusNotifierWatcher", "/StatusNotifierWatcher", "RegisterStatusNotifierItem",
      ["s"], lambda values: tray_names.append(values[0]))
outcome = []


def test():
    try:
        outcome.append(unittest.main(argv=[sys.argv[0], *sys.argv[3:]], exit=False).result.wasSuccessful())
    finally:
        GLib.idle_add(Gtk.main_quit)


threading.Thread(target=test).start()
Gtk.main()
sys.exit(outcome != [True])
