//! The rules of composition, worked out at compile time for every set of settings.
//!
//! Which rule applies to a key is hard for a processor to predict, and a missed branch costs more
//! than the rest of the keystroke. So [`decide`] fills a table, and the composer only applies masks.

use crate::jamo::{self, FINAL_NUMBER, FIRST_VOWEL, Jamo, PAIRS, Slot};
use crate::text::{self, Lanes, Reading};
use crate::{Layout, Settings};

/// The kinds of key. Dubeolsik has no `Final` keys: its initials serve for both.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Class {
    Symbol,
    Initial,
    /// ㄸ, ㅃ and ㅉ.
    NeverFinal,
    Vowel,
    Final,
}

/// How a jamo could join the one before it.
#[derive(Clone, Copy)]
pub(crate) enum Bond {
    None,
    /// ㄲ and ㅆ.
    Double,
    /// ㄸ, ㅃ and ㅉ.
    DoubleNeverFinal,
    /// Two different consonants, or two vowels.
    Pair,
}

const CLASSES: [Class; 5] =
    [Class::Symbol, Class::Initial, Class::NeverFinal, Class::Vowel, Class::Final];
const BONDS: [Bond; 4] = [Bond::None, Bond::Double, Bond::DoubleNeverFinal, Bond::Pair];
const SLOTS: [Slot; 3] = [Slot::Initial, Slot::Vowel, Slot::Final];

/// For two jamo, what they make in the upper six bits, and their [`Bond`] in the lower two.
pub(crate) static JOINS: [[u8; jamo::TABLE]; jamo::TABLE] = {
    let (mut joins, mut index) = ([[0; jamo::TABLE]; jamo::TABLE], 0);
    while index < PAIRS.len() {
        let [first, second, joined] = PAIRS[index];
        let joined: Jamo = jamo::from_char(joined);
        let bond = match (first == second, FINAL_NUMBER[joined as usize]) {
            (false, _) => Bond::Pair,
            (true, 0) => Bond::DoubleNeverFinal,
            (true, _) => Bond::Double,
        };
        assert!(joined < FIRST_VOWEL || first != second);
        joins[jamo::from_char(first) as usize][jamo::from_char(second) as usize] =
            joined << 2 | bond as u8;
        index += 1;
    }
    joins
};

/// What a key does to the syllable.
#[derive(Clone, Copy)]
enum Move {
    /// Commits it, and types a symbol.
    End,
    /// Commits it, and starts another.
    Start(Slot),
    /// Fills an empty slot.
    Fill(Slot),
    /// Joins the jamo in a slot.
    Join(Slot),
    /// Puts an initial before a lone vowel, which can still be joined: ㅗ ㄱ ㅏ gives 과.
    Prepend,
    /// Joins a lone consonant into a cluster. Clusters are finals.
    Cluster,
    /// Commits it without its last consonant, which starts another with this vowel.
    Carry,
}

/// All that the rules need to know of a syllable.
#[derive(Clone, Copy)]
struct State {
    /// A bit for each [`Slot`].
    filled: u8,
    /// The slot that the next jamo may join. No jamo is made of three.
    open: Option<Slot>,
}

impl State {
    const fn from_row(row: usize) -> Self {
        let open = if row / 8 == 0 { None } else { Some(SLOTS[row / 8 - 1]) };
        Self { filled: row as u8 % 8, open }
    }

    const fn row(self) -> u8 {
        self.filled + if let Some(slot) = self.open { 8 * (slot as u8 + 1) } else { 0 }
    }

    const fn has(self, slot: Slot) -> bool {
        self.filled & bit(slot) != 0
    }

    const fn after(self, step: Move) -> Self {
        let (filled, open) = match step {
            Move::End => (0, None),
            Move::Start(slot) => (bit(slot), Some(slot)),
            Move::Fill(slot) => (self.filled | bit(slot), Some(slot)),
            Move::Join(slot) => (self.filled | bit(slot), None),
            Move::Prepend => (self.filled | bit(Slot::Initial), self.open),
            Move::Cluster => (bit(Slot::Final), None),
            Move::Carry => (bit(Slot::Initial) | bit(Slot::Vowel), Some(Slot::Vowel)),
        };
        Self { filled, open }
    }
}

const fn bit(slot: Slot) -> u8 {
    1 << slot as u8
}

const fn decide(two_set: bool, settings: Settings, state: State, class: Class, bond: Bond) -> Move {
    use Slot::{Final, Initial, Vowel};
    let slot = match class {
        Class::Symbol => return Move::End,
        Class::Initial | Class::NeverFinal => Initial,
        Class::Vowel => Vowel,
        Class::Final => Final,
    };
    // Sebeolsik has no keys for the doubled initials.
    let doubles = settings.double_by_repeat || !two_set;
    let ends_syllable = matches!(slot, Final) || two_set && matches!(slot, Initial);
    match (state.open, slot, bond) {
        (Some(Vowel), Vowel, Bond::Pair) => return Move::Join(Vowel),
        (Some(Final), _, Bond::Pair) if ends_syllable => return Move::Join(Final),
        (Some(Final), _, Bond::Double) if ends_syllable && doubles => return Move::Join(Final),
        (Some(Initial), Initial, Bond::Double | Bond::DoubleNeverFinal) if doubles => {
            return Move::Join(Initial);
        }
        (Some(Initial), Initial, Bond::Pair) if settings.bare_clusters && !state.has(Final) => {
            return if two_set { Move::Cluster } else { Move::Join(Final) };
        }
        _ => {}
    }
    if !two_set {
        let in_order = state.filled < bit(slot);
        let fits = in_order || settings.auto_reorder && !state.has(slot);
        return if fits { Move::Fill(slot) } else { Move::Start(slot) };
    }
    match (class, state.has(Initial), state.has(Vowel), state.has(Final)) {
        (Class::Vowel, _, _, true) => Move::Carry,
        (Class::Vowel, _, false, _) => Move::Fill(Vowel),
        (Class::Initial, true, true, false) => Move::Fill(Final),
        (Class::Initial | Class::NeverFinal, false, true, _) if settings.auto_reorder => {
            Move::Prepend
        }
        _ => Move::Start(slot),
    }
}

/// A [`Move`] as masks over [`Lanes`].
#[derive(Clone, Copy)]
#[repr(align(64))]
pub(crate) struct Effect {
    /// The lanes that stay.
    pub(crate) keep: Lanes,
    /// The lanes that the new jamo fills as it is, and those that it fills joined to the one before.
    pub(crate) place: Lanes,
    pub(crate) join: Lanes,
    /// All ones if the previous keystroke's jamo starts the next syllable, and this one is committed
    /// as it was without it.
    pub(crate) carry: u16,
    pub(crate) reading: Reading,
    /// The keystrokes that stay in the syllable, the newest in the lowest byte.
    pub(crate) keys: u64,
    /// All ones if the syllable is committed as it is.
    pub(crate) commit: u64,
    /// The vowel stays the jamo to join.
    pub(crate) prepends: bool,
}

/// Room for each move with each [`Reading`].
const EFFECT_COUNT: usize = 64;

impl Move {
    /// An index into [`EFFECTS`], and the entry there.
    const fn effect(self, after: State) -> (u8, Effect) {
        let (outcome, reading) = match after.filled {
            0b011 | 0b111 => (0, Reading::SYLLABLE),
            0b101 => (1, Reading::WITHOUT_VOWEL),
            0b110 => (2, Reading::WITHOUT_INITIAL),
            _ => (3, Reading::LONE_JAMO),
        };
        let slot = match self {
            Self::Start(slot) | Self::Fill(slot) | Self::Join(slot) => slot,
            Self::End | Self::Prepend => Slot::Initial,
            Self::Cluster => Slot::Final,
            Self::Carry => Slot::Vowel,
        };
        let place = text::lane(slot) | text::LONE_LANE;
        let fill = Effect {
            keep: !place,
            place,
            join: 0,
            carry: 0,
            reading,
            keys: !0,
            commit: 0,
            prepends: false,
        };
        let (number, effect) = match self {
            Self::End => (0, Effect { keep: 0, place: 0, keys: 0, commit: !0, ..fill }),
            Self::Start(_) => (1 + slot as u8, Effect { keep: 0, keys: 0xff, commit: !0, ..fill }),
            Self::Fill(_) => (4 + slot as u8, fill),
            Self::Join(_) => (7 + slot as u8, Effect { place: 0, join: place, ..fill }),
            Self::Prepend => (10, Effect { prepends: true, ..fill }),
            Self::Cluster => (11, Effect { keep: 0, place: 0, join: place, ..fill }),
            Self::Carry => (12, Effect { keep: 0, carry: !0, keys: 0xffff, ..fill }),
        };
        (outcome * 16 + number, effect)
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Rule {
    /// The row for the next key. Row 0 is the empty syllable.
    pub(crate) next: u8,
    /// An index into [`EFFECTS`].
    pub(crate) effect: u8,
}

pub(crate) const ROWS: usize = 32;

/// Indexed by [`Class`], [`Bond`] and row.
pub(crate) type Rules = [[[Rule; ROWS]; BONDS.len()]; CLASSES.len()];

const VARIANTS: usize = 16;

const TABLES: ([Rules; VARIANTS], [Effect; EFFECT_COUNT]) = {
    let unset = Rule { next: 0, effect: 0 };
    let mut rules = [[[[unset; ROWS]; BONDS.len()]; CLASSES.len()]; VARIANTS];
    let mut effects = [Move::End.effect(State::from_row(0)).1; EFFECT_COUNT];
    let mut index = 0;
    while index < VARIANTS * ROWS * CLASSES.len() * BONDS.len() {
        let (bond, rest) = (index % BONDS.len(), index / BONDS.len());
        let (class, rest) = (rest % CLASSES.len(), rest / CLASSES.len());
        let (row, variant) = (rest % ROWS, rest / ROWS);
        let settings = Settings {
            auto_reorder: variant & 1 != 0,
            double_by_repeat: variant & 2 != 0,
            bare_clusters: variant & 4 != 0,
        };
        let state = State::from_row(row);
        let step = decide(variant & 8 != 0, settings, state, CLASSES[class], BONDS[bond]);
        let (effect, masks) = step.effect(state.after(step));
        effects[effect as usize] = masks;
        rules[variant][class][bond][row] = Rule { next: state.after(step).row(), effect };
        index += 1;
    }
    (rules, effects)
};

static RULES: [Rules; VARIANTS] = TABLES.0;
pub(crate) static EFFECTS: [Effect; EFFECT_COUNT] = TABLES.1;

pub(crate) const fn rules(layout: Layout, settings: Settings) -> &'static Rules {
    &RULES[settings.auto_reorder as usize
        | (settings.double_by_repeat as usize) << 1
        | (settings.bare_clusters as usize) << 2
        | (matches!(layout, Layout::Dubeolsik) as usize) << 3]
}
