import "./preferences.js";
import "./controls.js";
import "./copy.js";
import "./session.js";
import "./timeline.js";
import "./keys.js";
import "./live.js";
