// The code is in the URL fragment, so it reaches no server until this form is sent.
"use strict";

function takeCode() {
  if (!location.hash) return;
  const field = document.querySelector("#key");
  field.value = location.hash.slice(1);
  field.parentElement.hidden = true;
  history.replaceState(null, "", location.pathname + location.search);
}

takeCode();
addEventListener("hashchange", takeCode);
