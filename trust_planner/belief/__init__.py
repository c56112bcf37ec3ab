"""What a person may know, and the one place where watching, telling and answering move it."""
