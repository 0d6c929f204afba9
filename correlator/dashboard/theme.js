// Light or dark: as the system has it, until the reader chooses.

const root = document.documentElement;
const button = document.querySelector("#theme");
const prefersDark = matchMedia("(prefers-color-scheme: dark)");

function applyTheme() {
  root.dataset.theme = localStorage.getItem("theme") ?? (prefersDark.matches ? "dark" : "light");
  button.textContent = root.dataset.theme === "dark" ? "Light" : "Dark";
}

button.addEventListener("click", () => {
  localStorage.setItem("theme", root.dataset.theme === "dark" ? "light" : "dark");
  applyTheme();
});
prefersDark.addEventListener("change", applyTheme);
applyTheme();
