"""`pendsweep-explore`: a page on loopback that shows a map and the motion behind each of its points."""
