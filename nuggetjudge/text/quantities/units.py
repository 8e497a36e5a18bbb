"""How prose spells units, currencies and scales. Pint converts between the units."""

import re
from collections.abc import Iterable
from fractions import Fraction
from functools import cache
from typing import Any

# Pint's own parser reads "in", "at" and "a" as units, so the spellings are listed here. Those of
# up to three letters must match in case (mW, MW); longer ones may be plural and in any case.
_UNITS = """
%: %, ％, percent, per cent, pct, prozent, por ciento, pour cent, प्रतिशत
percentage_point: percentage point, pp
millimeter: mm, millimeter, millimetre; centimeter: cm, centimeter, centimetre
meter: m, meter, metre, metro, mètre; nanometer: nm, nanometer, nanometre
kilometer: km, KM, Km, kms, kilometer, kilometre, kilómetro, kilomètre, 公里
inch: inch, inches; foot: ft, foot, feet; yard: yd, yds, yard; mile: mi, mile
nautical_mile: nmi, nautical mile; light_year: light year
microgram: µg, μg, mcg, microgram; milligram: mg, milligram; gram: g, gram, gramme
kilogram: kg, KG, Kg, kgs, kilogram, kilo, kilogramm, 公斤; tonne: tonne, metric ton; ton: ton, tons
ounce: oz, ounce; pound: lb, lbs, pound
milliliter: ml, mL, milliliter, millilitre; liter: L, liter, litre; gallon: gal, gallon
meter**2: m², m2, sq m, square meter, square metre; foot**2: sq ft, square foot, square feet
kilometer**2: km², km2, sq km, square km, square kilometer, square kilometre
mile**2: mi², sq mi, square mile; acre: acre; hectare: ha, hectare
meter**3: m³, m3, cubic meter, cubic metre
millisecond: ms, millisecond; second: sec, secs, second; minute: min, mins, minute
hour: h, hr, hrs, hour; day: day, days; week: week; month: month; year: yr, yrs, year
ten_years: decade
kilometer/hour: km/h, kph, kilometers per hour, kilometres per hour
mile/hour: mph, miles per hour, miles an hour; meter/second: m/s; knot: knot
degree_Celsius: °C, ° C, ºC, ℃, degree celsius, degrees celsius, degrees C, celsius
degree_Fahrenheit: °F, ° F, ºF, ℉, degree fahrenheit, degrees fahrenheit, degrees F, fahrenheit
kelvin: kelvin
milliwatt: mW; watt: W, watt; kilowatt: kW, kilowatt; megawatt: MW, megawatt
gigawatt: GW, gigawatt; kilowatt_hour: kWh, kilowatt hour; megawatt_hour: MWh, megawatt hour
gigawatt_hour: GWh, gigawatt hour; terawatt_hour: TWh, terawatt hour; horsepower: hp, horsepower
joule: joule; kilojoule: kJ, kilojoule; kilocalorie: kcal, kilocalorie; volt: V, volt
hertz: Hz, hertz; kilohertz: kHz; megahertz: MHz, megahertz; gigahertz: GHz, gigahertz
byte: byte; kilobyte: kB, KB, kilobyte; megabyte: MB, megabyte; gigabyte: GB, gigabyte
terabyte: TB, terabyte; psi: psi; kilopascal: kPa
"""
_CURRENCIES = """
$: $, dollar, dólares; USD: US$, US $, USD, US dollar, U.S. dollar
CAD: C$, CA$, CAD, canadian dollar; AUD: A$, AU$, AUD, australian dollar; NZD: NZ$, NZD
HKD: HK$, HKD; SGD: S$, SGD; BRL: R$, BRL; EUR: €, EUR, euro
GBP: £, GBP, pounds sterling, british pound; ¥: ¥; JPY: JPY, yen; CNY: CNY, RMB, yuan, 元
INR: ₹, Rs, Rs., INR, rupee; CHF: CHF, swiss franc; KRW: ₩, KRW; RUB: ₽, RUB, ruble, rouble
SEK: SEK; NOK: NOK; DKK: DKK; MXN: MXN; ZAR: ZAR
"""
_SCALES = """
1e2: hundred; 1e3: thousand, tausend, mille; 1e4: 万, 萬; 1e5: lakh, लाख; 1e7: crore, करोड़
1e6: million, mn, mln, Mio, Mio., millionen, millón, millones; 1e8: 亿, 億
1e9: billion, bn, bln, Mrd, Mrd., milliarde, milliarden, milliard, mil millones
1e12: trillion, tn, trn, 万亿; 12: dozen
"""
_SIGNS = {"$": {"USD", "CAD", "AUD", "NZD", "HKD", "SGD", "MXN"}, "¥": {"JPY", "CNY"}}
_SIGNS["pound"] = {"GBP"}


class Spellings:
    """A table of `name: spelling, spelling` entries, as a pattern and a look-up."""

    def __init__(self, *tables: str) -> None:
        entries = (entry.split(":") for entry in re.split(r"[;\n]", "".join(tables)) if entry)
        self.names = {
            spelling.strip(): name.strip()
            for name, spellings in entries
            for spelling in spellings.split(",")
        }
        self._folded = {spelling.lower(): name for spelling, name in self.names.items()}
        self.pattern = pattern_of(self.names)

    def __getitem__(self, written: str) -> str:
        folded = written.lower().replace("-", " ")
        return self.names.get(written) or self._folded.get(folded) or self._folded[folded[:-1]]


def pattern_of(spellings: Iterable[str]) -> str:
    def one(spelling: str) -> str:
        escaped = re.escape(spelling).replace(r"\ ", "[ -]")
        word_end = r"(?![^\W\d_])" if re.search(r"[A-Za-z]$", spelling) else ""
        return (f"(?ai:{escaped}s?)" if len(spelling) > 3 else escaped) + word_end

    return "|".join(map(one, sorted(spellings, key=len, reverse=True)))


UNITS, CURRENCIES, SCALES = (
    Spellings(_UNITS, _CURRENCIES),
    Spellings(_CURRENCIES),
    Spellings(_SCALES),
)
_MONEY = frozenset(CURRENCIES.names.values())
_NOT_PHYSICAL = _MONEY | {"", "%", "percentage_point", "clock"}


def same_unit(one: str, other: str) -> bool:
    """A dollar sign stands for any dollar."""
    return one == other or other in _SIGNS.get(one, ()) or one in _SIGNS.get(other, ())


def both_money(one: str, other: str) -> bool:
    return one in _MONEY and other in _MONEY


def convert(value: Fraction, unit: str, target: str) -> Fraction | None:
    """None unless both units measure the same thing."""
    if unit in _NOT_PHYSICAL or target in _NOT_PHYSICAL or not (line := _line(unit, target)):
        return None
    return value * line[0] + line[1]


@cache
def _line(unit: str, target: str) -> tuple[Fraction, Fraction] | None:
    """The slope and the offset of a conversion."""
    zero, one = (_registry().Quantity(Fraction(value), unit) for value in (0, 1))
    if not one.is_compatible_with(target):
        return None
    offset = Fraction(zero.to(target).magnitude)
    return Fraction(one.to(target).magnitude) - offset, offset


@cache
def _registry() -> Any:
    import pint  # It takes half a second, and most texts never need it.

    registry: Any = pint.UnitRegistry(non_int_type=Fraction)
    registry.define("ten_years = 10 * year")  # Pint's decade is a ratio of frequencies.
    return registry
