//! What one system shows on the tour.

/// A titled part of a report, as text and as JSON.
#[derive(Debug)]
pub struct Section {
    pub title: &'static str,
    pub json: serde_json::Value,
    /// Lines indented by two spaces and at most 80 columns wide.
    pub text: String,
}
