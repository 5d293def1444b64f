//! Errors, the budget and reloading.

use std::time::{Duration, Instant};

use jogak_python::{Error, Module, Scripts, Settings};

use crate::scripts;

#[test]
fn an_error_has_its_place_and_traceback() {
    let text = "import json, sys\ndef inner(): json.loads('{')\ndef outer(): inner()\ndef leave(): sys.exit(3)";
    let mut scripts = scripts(Module::new("host"), text);
    let error = scripts.call::<()>("main.outer", ()).unwrap_err();
    assert!(error.to_string().starts_with("main.py:3: JSONDecodeError: "), "{error}");
    let traceback = &error.exception().unwrap().traceback;
    assert!(traceback.contains("line 4, in outer\n    def outer(): inner()"), "{traceback}");
    assert!(!traceback.contains("jogak"), "{traceback}");
    let mut fail = |name| scripts.call::<()>(name, ()).unwrap_err().to_string();
    assert_eq!(fail("main.leave"), "main.py:5: SystemExit: 3");
    assert_eq!(fail("main.absent"), "NameError: the scripts have no function `main.absent`");
    let wide = scripts.load([("wide.py", b"\xff\xfex\0")]).unwrap_err().to_string();
    assert_eq!(wide, "wide.py:1: SyntaxError: a zero byte; save the file as UTF-8");
}

#[test]
fn endless_loops_are_stopped_and_the_scripts_go_on() {
    let settings = Settings { budget: Some(Duration::from_secs(1)) };
    let mut scripts = Scripts::new(Module::new("host"), settings).unwrap();
    let text = "
def stubborn():
    while True:
        try:
            while True: pass
        except Exception: pass
def fine(): return 1";
    scripts.load([("main.py", text)]).unwrap();
    let error = scripts.call::<()>("main.stubborn", ()).unwrap_err();
    assert!(matches!(&error, Error::Timeout(it) if it.place.is_some()), "{error}");
    assert!(matches!(scripts.load([("main.py", "while True: pass")]), Err(Error::Timeout(_))));
    assert_eq!(scripts.call::<u8>("main.fine", ()).unwrap(), 1);
}

#[test]
fn a_save_gives_live_objects_new_code_and_a_broken_one_changes_nothing() {
    let scratch = tempfile::tempdir().unwrap();
    let (folder, draft) = (scratch.path().join("내 스크립트"), scratch.path().join("draft"));
    let (file, main) = (folder.join("enemy.py"), folder.join("main.py"));
    let enemy = |step: &str| {
        format!(
            "\u{feff}from __future__ import annotations\r\nimport dataclasses\r\n@dataclasses.dataclass\r\n\
            class Enemy:\r\n  x: int = 0\r\n  def walk(self): self.x += {step}\r\n"
        )
    };
    std::fs::create_dir(&folder).unwrap();
    std::fs::write(&file, enemy("1")).unwrap();
    let text = "from enemy import Enemy\n__keep__ = ['one']\none = Enemy()";
    std::fs::write(folder.join("state.py"), text).unwrap();
    std::fs::write(main, "from state import one\ndef tick():\n  one.walk()\n  return one.x")
        .unwrap();
    let mut scripts = Scripts::new(Module::new("host"), Settings { budget: None }).unwrap();
    scripts.watch(&folder).unwrap();
    let save = |scripts: &mut Scripts, step: &str| {
        std::fs::write(&draft, enemy(step)).unwrap();
        std::fs::rename(&draft, &file).unwrap();
        let start = Instant::now();
        loop {
            match scripts.poll() {
                Some(outcome) => return outcome,
                None => std::thread::sleep(Duration::from_millis(10)),
            }
            assert!(start.elapsed().as_secs() < 60, "the save was not noticed");
        }
    };
    let tick = |scripts: &mut Scripts| scripts.call::<i32>("main.tick", ());
    let place = |error: Error| error.exception().unwrap().place.clone().unwrap();

    assert_eq!(tick(&mut scripts).unwrap(), 1);
    assert!(!scripts.revert().unwrap());
    save(&mut scripts, "10").unwrap();
    assert_eq!(tick(&mut scripts).unwrap(), 11);
    assert_eq!(place(save(&mut scripts, ")").unwrap_err()), (file.display().to_string(), 6));
    assert_eq!(tick(&mut scripts).unwrap(), 21);
    save(&mut scripts, "misspelt").unwrap();
    assert_eq!(place(tick(&mut scripts).unwrap_err()).1, 6);
    assert!(scripts.revert().unwrap());
    assert_eq!(tick(&mut scripts).unwrap(), 31);
    assert_eq!(folder.read_dir().unwrap().count(), 3);
}
