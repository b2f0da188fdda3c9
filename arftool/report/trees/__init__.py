"""Tree diagrams: what a box says, where it goes, and how it is drawn."""
