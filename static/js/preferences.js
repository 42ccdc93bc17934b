// The user's language, theme and time zone.
import { isDark, on } from "./dom.js";

const root = document.documentElement;

/** Save a preference in a cookie, so that the server can use it when it renders the next page. */
export function savePreference(name, value) {
  document.cookie = `dshviz_${name}=${encodeURIComponent(value)}; path=/; max-age=31536000; samesite=lax`;
}

const zone = Intl.DateTimeFormat().resolvedOptions().timeZone;
const zoneCookie = `dshviz_zone=${encodeURIComponent(zone)}`;
if (!document.cookie.includes(zoneCookie)) {
  savePreference("zone", zone);
  const showsWrongZone = Number(root.dataset.utcOffset) !== -new Date().getTimezoneOffset();
  // The cookie is checked again, because the page would reload forever if cookies are blocked.
  if (showsWrongZone && document.cookie.includes(zoneCookie)) location.reload();
}

on("click", "[data-language]", (button) => {
  savePreference("language", button.dataset.language);
  location.reload();
});

on("click", "[data-action=theme]", () => {
  root.dataset.theme = isDark() ? "light" : "dark";
  savePreference("theme", root.dataset.theme);
});
