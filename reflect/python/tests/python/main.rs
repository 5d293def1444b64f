//! Real scripts against real bindings.

mod running;
mod values;

use jogak_python::{Module, Scripts, Settings};

/// `main.py` is this text, after a first line that imports all of `host`.
fn scripts(module: Module, text: &str) -> Scripts {
    let mut scripts = Scripts::new(module, Settings { budget: None }).unwrap();
    let raises = "
def raises(kind, text, work):
    try:
        work()
    except kind as error:
        assert text in str(error), error
    else:
        raise AssertionError('nothing was raised')";
    let main = format!("from host import *; from helpers import raises\n{text}");
    if let Err(error) = scripts.load([("main.py", &*main), ("helpers.py", raises)]) {
        panic!("{}", error.exception().unwrap().traceback);
    }
    scripts
}
