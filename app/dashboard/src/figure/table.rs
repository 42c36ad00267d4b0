//! A figure's data, as CSV.

pub struct Table(Vec<Vec<Field>>);

pub struct Field(String);

/// A spreadsheet would run text that starts like a formula, so that gets a quote in front.
impl From<&str> for Field {
    fn from(text: &str) -> Self {
        let is_like_a_formula = text.trim_start().starts_with(['=', '+', '-', '@']);
        Self(format!("{}{text}", if is_like_a_formula { "'" } else { "" }))
    }
}

impl From<f64> for Field {
    fn from(number: f64) -> Self {
        Self(number.to_string())
    }
}

impl From<Option<f64>> for Field {
    fn from(number: Option<f64>) -> Self {
        number.map_or(Self(String::new()), Self::from)
    }
}

impl Table {
    pub fn new<const N: usize>(headings: [&str; N]) -> Self {
        Self(vec![headings.map(Field::from).into()])
    }

    pub fn push<const N: usize>(&mut self, row: [Field; N]) {
        self.0.push(row.into());
    }

    pub fn to_csv(&self) -> Vec<u8> {
        let mut writer = csv::Writer::from_writer(Vec::new());
        for row in &self.0 {
            writer.write_record(row.iter().map(|field| &field.0)).expect("the rows are of one length");
        }
        writer.into_inner().expect("it writes to memory")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn text_stays_text_and_numbers_numbers() {
        let mut table = Table::new(["=knob", "worth"]);
        table.push(["\t@a,\"b\"".into(), (-1.5).into()]);
        assert_eq!(table.to_csv(), b"'=knob,worth\n\"'\t@a,\"\"b\"\"\",-1.5\n");
    }
}
