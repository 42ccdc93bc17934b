import "./preferences.js";
import "./controls.js";
import "./filters.js";
import "./copy.js";
import "./header.js";
import "./folds.js";
import "./selection.js";
import "./paging.js";
import "./find.js";
import "./timeline.js";
import "./keys.js";
import "./live.js";
// This comes last, because a saved place wins over the place at which a view opens by itself.
import "./place.js";
