//! XML within the limits, and elements that know their lines.

use roxmltree::{Error, Node};

use super::ImportError;
use crate::NAMESPACE;

const MAX_BYTES: usize = 4 << 20;
const MAX_ELEMENTS: usize = 20_000;
/// The parser copies all prefixes in scope for each element that declares one.
const MAX_PREFIXES: usize = 1000;
/// Every later stage recurses on the nesting, and so does the compiler.
const MAX_DEPTH: usize = 64;

pub(super) struct Xml<'t> {
    tree: roxmltree::Document<'t>,
    /// The offset of each line feed. The parser's own search for a line reads all the text before it.
    line_ends: Vec<usize>,
}

impl<'t> Xml<'t> {
    pub fn parse(text: &'t str) -> Result<Self, ImportError> {
        let line_at = |offset| {
            1 + (text.bytes().take(offset))
                .filter(|&byte| byte == b'\n')
                .count()
        };
        if text.len() > MAX_BYTES {
            let message = "the document passes the limit of 4 MiB";
            return Err(ImportError::limit(line_at(MAX_BYTES), message));
        }
        if let Some((at, _)) = text.match_indices("xmlns:").nth(MAX_PREFIXES) {
            let message = "the document passes the limit of 1,000 namespace prefixes";
            return Err(ImportError::limit(line_at(at), message));
        }
        let tree = roxmltree::Document::parse(text).map_err(|error| match error {
            Error::DtdDetected => ImportError::new(
                line_at(text.find("<!DOCTYPE").unwrap_or(0)),
                "a DOCTYPE is not read, and SCXML needs none",
            ),
            Error::UnclosedRootNode | Error::UnexpectedEndOfStream => ImportError::new(
                line_at(text.trim_end().len()),
                "this is not XML: the text ends before all its elements are closed",
            ),
            _ => {
                let cause = error
                    .to_string()
                    .replace(&format!(" at {}", error.pos()), "");
                ImportError::new(
                    error.pos().row as usize,
                    format_args!("this is not XML: {cause}"),
                )
            }
        })?;
        let line_ends = text.match_indices('\n').map(|(at, _)| at).collect();
        let xml = Self { tree, line_ends };
        for (count, element) in xml.root().descendants().enumerate() {
            let excess = if count == MAX_ELEMENTS {
                "the document passes the limit of 20,000 elements"
            } else if element.node.ancestors().nth(MAX_DEPTH + 1).is_some() {
                "elements are nested more than 64 deep, which is the limit"
            } else {
                continue;
            };
            return Err(ImportError::limit(element.line(), excess));
        }
        Ok(xml)
    }

    pub fn root(&self) -> Element<'_> {
        Element {
            node: self.tree.root_element(),
            line_ends: &self.line_ends,
        }
    }
}

#[derive(Clone, Copy)]
pub(super) struct Element<'x> {
    pub node: Node<'x, 'x>,
    line_ends: &'x [usize],
}

impl<'x> Element<'x> {
    pub fn name(self) -> &'x str {
        self.node.tag_name().name()
    }

    /// Its namespace, unless that is SCXML's. Documents typed by hand often name none.
    pub fn foreign_namespace(self) -> Option<&'x str> {
        let namespace = self.node.tag_name().namespace();
        namespace.filter(|&uri| uri != NAMESPACE && !uri.is_empty())
    }

    pub fn line(self) -> usize {
        1 + (self.line_ends).partition_point(|&end| end < self.node.range().start)
    }

    pub fn error(self, message: impl std::fmt::Display) -> ImportError {
        ImportError::new(self.line(), message)
    }

    pub fn attribute(self, name: &str) -> Option<&'x str> {
        let mut own = self
            .node
            .attributes()
            .filter(|one| one.namespace().is_none());
        own.find(|one| one.name() == name).map(|one| one.value())
    }

    /// The element as the document has it.
    pub fn source(self) -> &'x str {
        &self.node.document().input_text()[self.node.range()]
    }

    /// The comment that stands just before it, on a line of its own.
    pub fn comment(self) -> Option<&'x str> {
        let mut before = self.node.prev_siblings().skip(1);
        let comment = before
            .find(|node| !node.is_text())
            .filter(Node::is_comment)?;
        let space = before.next().filter(Node::is_text)?.text()?;
        comment.text().filter(|_| space.contains('\n'))
    }

    pub fn children(self) -> impl Iterator<Item = Self> {
        self.elements(self.node.children())
    }

    /// Itself and all within it.
    pub fn descendants(self) -> impl Iterator<Item = Self> {
        self.elements(self.node.descendants())
    }

    fn elements(self, nodes: impl Iterator<Item = Node<'x, 'x>>) -> impl Iterator<Item = Self> {
        nodes
            .filter(Node::is_element)
            .map(move |node| Self { node, ..self })
    }

    /// Refuses what would otherwise be passed over: an attribute that is not `known`, or loose text.
    pub fn allow_only(self, known: &[&str]) -> Result<(), ImportError> {
        let name = self.name();
        let mut own = self
            .node
            .attributes()
            .filter(|one| one.namespace().is_none());
        if let Some(unknown) = own.find(|one| !known.contains(&one.name())) {
            let choice = if known.is_empty() {
                "none".to_owned()
            } else {
                known.join(", ")
            };
            let unknown = unknown.name();
            return Err(self.error(format_args!(
                "<{name}> has no attribute `{unknown}`; it may have {choice}"
            )));
        }
        let is_loose = |node: &Node<'_, '_>| {
            node.is_text() && node.text().is_some_and(|text| !text.trim().is_empty())
        };
        if self.node.children().any(|node| is_loose(&node)) {
            return Err(self.error(format_args!("<{name}> cannot hold text")));
        }
        Ok(())
    }
}
