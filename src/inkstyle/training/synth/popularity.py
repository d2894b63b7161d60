"""How often documents use each common family, in relative terms. These are our estimates."""

# fmt: off
POPULARITY: dict[str, float] = {
    "Times New Roman": 60, "Arial": 42, "Helvetica": 22, "Calibri": 20, "Computer Modern": 24, "Courier New": 14,
    "Cambria": 14, "Verdana": 9, "Georgia": 7, "Palatino": 8, "Garamond": 6, "Century Schoolbook": 8, "Open Sans": 10,
    "Tahoma": 5, "Trebuchet MS": 5, "Arial Narrow": 6, "Computer Modern Typewriter": 7, "Computer Modern Sans": 5,
    "Roboto": 6, "Lato": 5, "Source Sans": 5, "DejaVu Sans": 5, "DejaVu Serif": 4, "DejaVu Sans Mono": 4,
    "Liberation Mono": 3, "Linux Libertine": 5, "Linux Biolinum": 3, "Noto Serif": 4, "Source Serif": 3,
    "Bookman Old Style": 4, "Century Gothic": 4, "Comic Sans MS": 4, "Montserrat": 4, "Raleway": 3, "Charter": 2,
    "Utopia": 2, "Inter": 2, "Old Standard": 5, "Theano Didot": 3, "Theano Modern": 3, "Libre Bodoni": 2,
    "Libre Baskerville": 2, "Baskervaldx": 2, "Libre Caslon Text": 1, "Crimson Text": 1, "PT Serif": 1, "PT Sans": 1,
    "Merriweather": 1, "Poppins": 1, "Ubuntu": 1, "Fira Sans": 1, "IBM Plex Sans": 1, "Libre Franklin": 1,
    "Gillius ADF": 1, "Inconsolata": 2, "Source Code Pro": 1, "Roboto Mono": 1, "Special Elite": 2,
    "Microsoft YaHei": 0.5, "SimHei": 0.5, "SimSun": 0.5, "KaiTi": 0.3, "Noto Sans CJK": 0.5,
    "Noto Serif CJK": 0.5, "Segoe UI": 5, "Myriad": 3, "Consolas": 3, "Frutiger": 1, "Avenir Next": 1,
    "Aptos Narrow": 1, "Arial Black": 1, "Impact": 0.5, "IBM Plex Mono": 1,
}
# fmt: on
