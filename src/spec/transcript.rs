//! A terminal session in a fence: commands after `$ `, each with what it printed.

use super::span::Text;

/// One command of a transcript.
#[derive(Debug)]
pub struct Turn {
    /// Without its prompts, and with the comments above it.
    pub command: Text,
    /// The `2` of `? 2`.
    pub exit: Option<Text>,
    pub output: Text,
}

/// The turns of a session, if it shows what some command printed or how it ended.
pub fn read(text: &Text) -> Option<Vec<Turn>> {
    let mut lines: Vec<&str> = text.trim_start().lines().collect();
    let first = lines.iter().find(|line| !is_remark(line, '$'))?;
    let sign = if first.starts_with('❯') { '❯' } else { '$' };
    if past_place(first).len() < first.len() {
        lines = lines.into_iter().map(past_place).collect();
    }
    if !is_prompt(lines.iter().find(|line| !is_remark(line, sign))?, sign) {
        return None;
    }
    let mut rest = &lines[..];
    let mut turns = Vec::new();
    while let Some(command) = take_command(text, &mut rest, sign) {
        let exit = rest.first().and_then(|line| exit_in(line));
        rest = &rest[usize::from(exit.is_some())..];
        let (shown, later) = rest.split_at(output_length(rest, sign));
        rest = later;
        turns.push(Turn {
            command,
            exit: exit.map(|words| text.part(words)),
            output: join(text, shown),
        });
    }
    Some(turns).filter(|turns| turns.iter().any(shows_something))
}

fn shows_something(turn: &Turn) -> bool {
    turn.exit.is_some() || !turn.output.is_empty()
}

/// A line from its `$` on, if `user@host:~/folder` or `(venv) ` stands before that.
fn past_place(line: &str) -> &str {
    let Some(at) = line.find("$ ").or(line.strip_suffix('$').map(str::len)) else {
        return line;
    };
    let place = match line[..at].split_once(") ") {
        Some((name, place)) if name.starts_with('(') && !name.contains(' ') => place,
        _ => &line[..at],
    };
    let is_place = place.is_empty()
        || !place.contains([' ', '='])
            && (place.starts_with('~') || place.contains('@') && place.contains(':'));
    if is_place { &line[at..] } else { line }
}

/// A blank line, a comment, or a prompt with no command.
fn is_remark(line: &str, sign: char) -> bool {
    let words = line.strip_prefix(sign).unwrap_or(line).trim();
    words.is_empty() || words.starts_with('#')
}

fn is_prompt(line: &str, sign: char) -> bool {
    line.strip_prefix(sign)
        .is_some_and(|rest| rest.is_empty() || rest.starts_with(' '))
}

fn exit_in(line: &str) -> Option<&str> {
    let words = line.strip_prefix("? ")?.trim();
    let is_named = matches!(words, "success" | "failed" | "interrupted" | "skipped");
    Some(words).filter(|_| is_named || words.parse::<u8>().is_ok())
}

/// Comments that a blank line sets off from the output belong to the next command.
fn output_length(lines: &[&str], sign: char) -> usize {
    let Some(prompt) = lines.iter().position(|line| is_prompt(line, sign)) else {
        return lines.len();
    };
    let last_shown = lines[..prompt]
        .iter()
        .rposition(|line| !is_remark(line, sign));
    (last_shown.map_or(0, |at| at + 1)..prompt)
        .find(|&at| lines[at].trim().is_empty() && (last_shown.is_some() || at == 0))
        .unwrap_or(prompt)
}

fn join(text: &Text, lines: &[&str]) -> Text {
    let Some(last) = lines.iter().rfind(|line| !line.trim().is_empty()) else {
        return Text::default();
    };
    let start = offset(text, lines[0]);
    text.slice(start..offset(text, last) + last.len())
}

fn offset(text: &str, line: &str) -> usize {
    line.as_ptr() as usize - text.as_ptr() as usize
}

fn take_command(text: &Text, rest: &mut &[&str], sign: char) -> Option<Text> {
    let mut command = Text::default();
    let mut typing = Typing::default();
    let prompt = rest.iter().position(|line| !is_remark(line, sign))?;
    for line in &rest[..=prompt] {
        let words = line.strip_prefix(sign).unwrap_or(line).trim_start();
        if !words.is_empty() {
            let separator = if command.is_empty() { "" } else { "\n" };
            command.append(separator, &text.part(words));
            typing.read(words);
        }
    }
    *rest = &rest[prompt + 1..];
    while let [line, later @ ..] = *rest {
        let continued = line.strip_prefix("> ").or(line.strip_prefix('>'));
        let (separator, words) = match continued {
            Some(words) if typing.is_open() || typing.is_compound => ("\n", words),
            // trycmd goes on with further arguments after a whole command.
            Some(words) if words.starts_with('-') => (" ", words),
            None if typing.is_open() => ("\n", *line),
            _ => break,
        };
        command.append(separator, &text.part(words));
        typing.read(words);
        *rest = later;
    }
    Some(command)
}

/// Whether a shell would wait for another line.
#[derive(Default)]
struct Typing {
    quote: Option<char>,
    /// The word that ends a here-document.
    awaited: Option<String>,
    hangs: bool,
    /// Whether it is a loop, a branch or a group, whose end only the prompts show.
    is_compound: bool,
}

impl Typing {
    fn is_open(&self) -> bool {
        self.quote.is_some() || self.awaited.is_some() || self.hangs
    }

    fn read(&mut self, line: &str) {
        if let Some(word) = &self.awaited {
            if line.trim() == word {
                self.awaited = None;
            }
            return;
        }
        let (mut end, mut is_escaped) = (line.len(), false);
        for (at, c) in line.char_indices() {
            match (self.quote, c) {
                _ if std::mem::take(&mut is_escaped) => {}
                (None | Some('"'), '\\') => is_escaped = true,
                (None, '\'' | '"') => self.quote = Some(c),
                (Some(open), _) if open == c => self.quote = None,
                (None, '#') if at == 0 || line[..at].ends_with(' ') => {
                    end = at;
                    break;
                }
                (None, '<') if !line[..at].ends_with('<') && self.awaited.is_none() => {
                    self.awaited = here_word(&line[at..]);
                }
                _ => {}
            }
        }
        let code = line[..end].trim();
        self.hangs = is_escaped || code.ends_with('|') || code.ends_with("&&");
        self.is_compound |= code.ends_with(['{', '('])
            || matches!(
                code.split(' ').next(),
                Some("for" | "while" | "until" | "if" | "case")
            );
    }
}

/// The `EOF` of `<<'EOF'`.
fn here_word(text: &str) -> Option<String> {
    let rest = text.strip_prefix("<<")?;
    let rest = rest.trim_start_matches(['-', ' ', '\'', '"', '\\']);
    let word = rest
        .split(|c: char| !c.is_alphanumeric() && c != '_')
        .next()?;
    word.starts_with(char::is_alphabetic).then(|| word.into())
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each turn as `command ?exit → output`.
    fn turns(session: &str) -> Option<Vec<String>> {
        let turns = read(&Text::at(session, 0))?;
        let shown = turns.iter().map(|turn| {
            let exit = turn.exit.as_ref().map(|exit| format!(" ?{exit}"));
            let exit = exit.unwrap_or_default();
            format!("{}{exit} → {}", turn.command, turn.output)
        });
        Some(shown.collect())
    }

    #[test]
    fn commands_are_told_from_their_output() {
        for (session, wanted) in [
            ("$ a\n1\n\n2\n\n$ b\n$", &["a → 1\n\n2", "b → "][..]),
            ("$ a\n? 2\nno", &["a ?2 → no"]),
            ("$ a\n? what", &["a → ? what"]),
            ("$ a \\\n> b \\\n  c\n1", &["a \\\nb \\\n  c → 1"]),
            ("$ a\n> --all\n1", &["a --all → 1"]),
            ("$ a\n> quoted", &["a → > quoted"]),
            ("$ a <<'E'\n$ x\nE\n1", &["a <<'E'\n$ x\nE → 1"]),
            ("$ a <<< b\n1", &["a <<< b → 1"]),
            ("$ a # don't\n1", &["a # don't → 1"]),
            ("$ a\n1\n\n# Next\n$ b", &["a → 1", "# Next\nb → "]),
            (
                "me@pc:~/x$ a\n1\n(env) me@pc:~$ b\n2$ c",
                &["a → 1", "b → 2$ c"],
            ),
            ("❯ a\n$ 1\n❯ b", &["a → $ 1", "b → "]),
            ("$ a\n❯ 1", &["a → ❯ 1"]),
            ("$ a\n# Title\n$ b", &["a → # Title", "b → "]),
        ] {
            assert_eq!(turns(session).expect(session), wanted);
        }
    }

    #[test]
    fn commands_alone_are_no_transcript() {
        for session in ["$ a\n$ b", "a\nb", "$ a \\\n  b", "$ cat >f <<E\nx\nE"] {
            assert_eq!(turns(session), None, "{session}");
        }
    }
}
