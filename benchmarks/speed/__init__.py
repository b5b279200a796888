"""depthid beside the paper as written and beside what a user would assemble."""
