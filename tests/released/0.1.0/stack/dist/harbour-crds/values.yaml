# -- More objects to install with the release, as they are: template text in them is not evaluated.
extraObjects: []
