//! Borrowing the clipboard for an image, and giving it back.

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use arboard::ImageData;

/// How long the focused program has to fetch the image.
const LOAN: Duration = Duration::from_millis(500);

enum Contents {
    Empty,
    Files(Vec<PathBuf>),
    Html(String, Option<String>),
    Text(String),
    Image(ImageData<'static>),
}

struct Loan {
    before: Contents,
    image_size: (usize, usize),
    ends: Instant,
}

pub(crate) struct Clipboard {
    system: arboard::Clipboard,
    loan: Option<Loan>,
}

impl Clipboard {
    pub(crate) fn new() -> Result<Self> {
        Ok(Self { system: arboard::Clipboard::new().context("the clipboard")?, loan: None })
    }

    pub(crate) fn set_text(&mut self, text: &str) -> Result<()> {
        Ok(self.system.set_text(text)?)
    }

    /// Holds an image until [`Clipboard::end_loan_if_due`] puts back what is there now.
    pub(crate) fn lend_to(&mut self, path: &Path) -> Result<()> {
        let decode = || image::ImageReader::open(path)?.with_guessed_format()?.decode();
        let image = decode().with_context(|| format!("cannot load {}", path.display()))?;
        let (width, height) = (image.width() as usize, image.height() as usize);
        let before = self.take_loan().unwrap_or_else(|| self.contents());
        let bytes = image.into_rgba8().into_raw().into();
        let result = self.system.set_image(ImageData { width, height, bytes });
        self.loan = Some(Loan { before, image_size: (width, height), ends: Instant::now() + LOAN });
        Ok(result?)
    }

    /// Counts the loan's time from now.
    pub(crate) fn extend_loan(&mut self) {
        self.loan.iter_mut().for_each(|loan| loan.ends = Instant::now() + LOAN);
    }

    pub(crate) fn end_loan_if_due(&mut self) -> Result<()> {
        let due = self.loan.as_ref().is_some_and(|loan| Instant::now() >= loan.ends);
        if due { self.end_loan() } else { Ok(()) }
    }

    fn end_loan(&mut self) -> Result<()> {
        let restored = match self.take_loan() {
            None => Ok(()),
            Some(Contents::Empty) => self.system.clear(),
            Some(Contents::Files(files)) => self.system.set().file_list(&files),
            Some(Contents::Html(html, text)) => self.system.set_html(html, text),
            Some(Contents::Text(text)) => self.system.set_text(text),
            Some(Contents::Image(image)) => self.system.set_image(image),
        };
        restored.context("cannot restore the clipboard")
    }

    /// What to put back, unless something else was copied meanwhile.
    fn take_loan(&mut self) -> Option<Contents> {
        let (loan, image) = (self.loan.take()?, self.system.get_image().ok()?);
        ((image.width, image.height) == loan.image_size).then_some(loan.before)
    }

    fn contents(&mut self) -> Contents {
        let text = self.system.get_text().ok();
        // Some owners answer with their text whatever they are asked for.
        let html = self.system.get().html().ok().filter(|html| Some(html) != text.as_ref());
        let files = self.system.get().file_list().unwrap_or_default();
        match (text, html) {
            _ if !files.is_empty() => Contents::Files(files),
            (None, _) if let Ok(image) = self.system.get_image() => Contents::Image(image),
            (text, Some(html)) => Contents::Html(html, text),
            (Some(text), None) => Contents::Text(text),
            (None, None) => Contents::Empty,
        }
    }
}

impl Drop for Clipboard {
    fn drop(&mut self) {
        let _nobody_to_tell = self.end_loan();
    }
}
