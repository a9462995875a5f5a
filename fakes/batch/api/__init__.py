"""What all of Google's APIs share: messages, errors, names, filters and pages."""
