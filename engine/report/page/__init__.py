"""The HTML report: its pictures, its plan of the floor, and the page that holds them."""
