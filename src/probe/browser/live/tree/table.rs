//! The rows and columns of a table, as a person counts them.

use super::{Id, Tree};

pub const TABLES: [&str; 3] = ["table", "grid", "treegrid"];
pub const CELLS: [&str; 3] = ["cell", "gridcell", "rowheader"];
/// The most that a browser lets a cell span.
const MAX_SPAN: usize = 1_000;

impl Tree {
    /// The nearest element around it with one of these roles.
    pub fn around(&self, id: Id, roles: &[&str]) -> Option<Id> {
        let mut outer = self.lineage(id).skip(1);
        outer.find(|id| roles.contains(&self[*id].role.as_str()))
    }

    /// Its visible cells and headers, but not those of a table inside it.
    fn cells(&self, row: Id) -> Vec<Id> {
        let mut cells = self.descendants(row);
        cells.retain(|id| {
            let role = self[*id].role.as_str();
            (CELLS.contains(&role) || role == "columnheader")
                && (self[*id].visible || !self[row].visible)
                && self.around(*id, &["row"]) == Some(row)
        });
        cells
    }

    fn is_in(&self, row: Id, tag: &str) -> bool {
        self[row].parent.is_some_and(|part| self[part].tag == tag)
    }

    pub fn is_heading_row(&self, row: Id) -> bool {
        let cells = self.cells(row);
        self.is_in(row, "thead")
            || !cells.is_empty() && cells.iter().all(|id| self[*id].role == "columnheader")
    }

    /// Headings and totals are no rows of data. Nor is a line across the table: "No results".
    pub fn is_data_row(&self, row: Id) -> bool {
        let is_across = matches!(self.cells(row)[..], [only]
            if self[only].span.is_some_and(|(columns, _)| columns > 1));
        !is_across && !self.is_heading_row(row) && !self.is_in(row, "tfoot")
    }

    /// Gives each table its columns. A column has the table for its parent and its cells for its
    /// children, and is the child of nothing.
    pub fn add_columns(&mut self) {
        for table in 0..self.nodes.len() {
            if !TABLES.contains(&self[table].role.as_str()) {
                continue;
            }
            for (header, cells) in self.columns_of(table) {
                let column = self.add(None, "column");
                let mut names = header.map_or(Vec::new(), |id| self[id].names.clone());
                names.extend(header.map(|id| self.label(id)));
                let node = &mut self.nodes[column];
                (node.parent, node.handle) = (Some(table), header);
                (node.names, node.children) = (names, cells);
            }
        }
    }

    /// The header and the cells of data at each place across a table.
    fn columns_of(&self, table: Id) -> Vec<(Option<Id>, Vec<Id>)> {
        let mut columns: Vec<(Option<Id>, Vec<Id>)> = Vec::new();
        // For each place, the first row that no cell from above reaches into.
        let mut free_from: Vec<usize> = Vec::new();
        let mut rows = self.descendants(table);
        rows.retain(|id| {
            self[*id].role == "row" && self[*id].visible && self.around(*id, &TABLES) == Some(table)
        });
        for (number, row) in rows.into_iter().enumerate() {
            let (is_heading, is_data) = (self.is_heading_row(row), self.is_data_row(row));
            if !is_heading && !is_data {
                continue;
            }
            let mut place = 0;
            for cell in self.cells(row) {
                while free_from.get(place).is_some_and(|free| *free > number) {
                    place += 1;
                }
                let (across, down) = self[cell].span.unwrap_or((1, 1));
                let end = place + across.min(MAX_SPAN);
                if columns.len() < end {
                    columns.resize(end, (None, Vec::new()));
                    free_from.resize(end, 0);
                }
                free_from[place..end].fill(number + down);
                for (header, cells) in &mut columns[place..end] {
                    if is_data {
                        cells.push(cell);
                    } else if header.is_none() || !self.label(cell).is_empty() {
                        *header = Some(cell);
                    }
                }
                place = end;
            }
        }
        columns
    }

    /// The columns of the tables in an element, or of the table that it is.
    pub fn columns_in(&self, scope: Id) -> Vec<Id> {
        let mut columns: Vec<Id> = (0..self.nodes.len()).collect();
        columns.retain(|id| self[*id].role == "column" && self.holds(scope, *id));
        columns
    }
}
