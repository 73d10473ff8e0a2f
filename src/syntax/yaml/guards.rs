//! What the YAML parser must not be given: input that costs it too much.

use crate::syntax::limits;

/// What a character between brackets can be a part of.
#[derive(Clone, Copy)]
enum ScanState {
    Gap,
    Plain,
    Comment,
    Anchor,
    Tag,
    Single,
    Double,
    Escape,
}

const STATES: [ScanState; 8] = {
    use ScanState::{Anchor, Comment, Double, Escape, Gap, Plain, Single, Tag};
    [Gap, Plain, Comment, Anchor, Tag, Single, Double, Escape]
};

/// Where the marks that can start a key or an item pass the limit. Those in strings and comments
/// count too.
pub fn too_many_entries(text: &str) -> Option<usize> {
    if text.len() <= limits::YAML_ENTRIES {
        return None;
    }
    let marks = text.match_indices([':', '?', ',', '[', '{', '-']);
    let mut marks = marks.filter(|&(at, mark)| mark != "-" || text[at + 1..].starts_with(is_space));
    marks.nth(limits::YAML_ENTRIES).map(|(at, _)| at)
}

/// Where `[` and `{` nest past the limit. The parser takes quadratic time on those before it counts
/// them.
///
/// Outside brackets, only a whole parser can tell text from syntax. So any bracket after a space is
/// taken as a possible start, and the deepest reading that leads to each state is kept. That can
/// overcount, but never miss.
pub fn too_many_brackets(text: &str) -> Option<usize> {
    memchr::memchr2_iter(b'[', b'{', text.as_bytes()).nth(limits::DEPTH)?;
    let mut depths = [0; STATES.len()];
    let mut previous = '\n';
    for (at, character) in text.char_indices() {
        let starts =
            matches!(character, '[' | '{') && (is_space(previous) || previous == '\u{FEFF}');
        if starts || depths != [0; STATES.len()] {
            let mut next = [0; STATES.len()];
            next[ScanState::Gap as usize] = usize::from(starts);
            for (state, depth) in STATES
                .into_iter()
                .zip(depths)
                .filter(|(_, depth)| *depth > 0)
            {
                let (state, depth) = step(state, depth, [previous, character], &text[at..]);
                next[state as usize] = depth.max(next[state as usize]);
            }
            if next[ScanState::Gap as usize] > limits::DEPTH {
                return Some(at);
            }
            depths = next;
        }
        previous = character;
    }
    None
}

fn step(
    state: ScanState,
    depth: usize,
    [previous, character]: [char; 2],
    rest: &str,
) -> (ScanState, usize) {
    use ScanState::{Anchor, Comment, Double, Escape, Gap, Plain, Single, Tag};
    let next = match (state, character) {
        (Comment, _) if is_break(character) => Gap,
        (Single, '\'') | (Double, '"') | (Tag, ',') => Gap,
        (Double, '\\') => Escape,
        (Escape, _) => Double,
        (Comment | Single | Double, _) => state,
        (Anchor, _) if is_name(character) => Anchor,
        (Tag, _) if !is_space(character) => Tag,
        (_, '[' | '{') => return (Gap, depth + 1),
        (_, ']' | '}') => return (Gap, depth - 1),
        (Plain, '#') if is_space(previous) => Comment,
        (Plain, ':') if rest[1..].starts_with(is_space) => Gap,
        (_, ',') => Gap,
        (Plain, _) => Plain,
        (_, '#') => Comment,
        (_, '&' | '*') => Anchor,
        (_, '!') => Tag,
        (_, '\'') => Single,
        (_, '"') => Double,
        _ if is_space(character) || matches!(character, ':' | '?') => Gap,
        _ => Plain,
    };
    (next, depth)
}

pub fn is_name(character: char) -> bool {
    character.is_ascii_alphanumeric() || matches!(character, '_' | '-')
}

pub fn is_break(character: char) -> bool {
    matches!(character, '\n' | '\r' | '\u{85}' | '\u{2028}' | '\u{2029}')
}

fn is_space(character: char) -> bool {
    is_break(character) || matches!(character, ' ' | '\t')
}
