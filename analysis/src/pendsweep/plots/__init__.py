"""One module for each kind of picture; `layout` chooses among them."""
