//! Writes indented XML in which any text stays text.

#[derive(Default)]
pub(super) struct Xml {
    pub text: String,
    depth: usize,
}

/// An attribute with no value is left out.
pub(super) type Attributes<'a> = &'a [(&'a str, &'a str)];

/// XML cannot hold most control characters even as references, so they are spelled out.
fn push_escaped(out: &mut String, text: &str) {
    for letter in text.chars() {
        match letter {
            '&' => out.push_str("&amp;"),
            '<' => out.push_str("&lt;"),
            '>' => out.push_str("&gt;"),
            '"' => out.push_str("&quot;"),
            '\t' | '\n' | '\r' => out.push_str(&format!("&#{};", u32::from(letter))),
            '\0'..='\x1F' | '\u{FFFE}' | '\u{FFFF}' => out.extend(letter.escape_unicode()),
            _ => out.push(letter),
        }
    }
}

impl Xml {
    fn indent(&mut self) {
        self.text.extend(std::iter::repeat_n("  ", self.depth));
    }

    pub fn element(
        &mut self,
        name: &str,
        attributes: Attributes<'_>,
        inside: impl FnOnce(&mut Self),
    ) {
        self.indent();
        self.text.extend(["<", name]);
        for (key, value) in attributes.iter().filter(|(_, value)| !value.is_empty()) {
            self.text.extend([" ", key, "=\""]);
            push_escaped(&mut self.text, value);
            self.text.push('"');
        }
        self.text.push_str(">\n");
        let opened = self.text.len();
        self.depth += 1;
        inside(self);
        self.depth -= 1;
        if self.text.len() == opened {
            self.text.insert(opened - 2, '/');
        } else {
            self.indent();
            self.text.extend(["</", name, ">\n"]);
        }
    }

    pub fn leaf(&mut self, name: &str, attributes: Attributes<'_>) {
        self.element(name, attributes, |_| {});
    }

    /// As `element`, but nothing is written if nothing is inside.
    pub fn group(&mut self, name: &str, inside: impl FnOnce(&mut Self)) {
        let start = self.text.len();
        self.element(name, &[], inside);
        if self.text.ends_with("/>\n") {
            self.text.truncate(start);
        }
    }

    /// The text is our own, never a user's.
    pub fn comment(&mut self, text: &'static str) {
        self.indent();
        self.text.extend(["<!-- ", text, " -->\n"]);
    }
}
