"""Weather, in three ways of defining it. Sample data."""

from typing import Annotated, Literal

from langchain_core.tools import tool
from pydantic import BaseModel, Field

SAMPLE_WEATHER = [
    ("Beijing", "北京", "sunny 晴", 18),
    ("Shanghai", "上海", "cloudy 多云", 22),
    ("Hangzhou", "杭州", "sunny 晴", 25),
    ("Guangzhou", "广州", "showers 阵雨", 28),
    ("Shenzhen", "深圳", "cloudy 多云", 29),
    ("Chengdu", "成都", "overcast 阴", 20),
    ("Tokyo", "东京", "windy 有风", 16),
    ("London", "伦敦", "drizzle 小雨", 11),
    ("Paris", "巴黎", "cloudy 多云", 14),
    ("Rome", "罗马", "sunny 晴", 21),
    ("New York", "纽约", "clear 晴", 12),
]


def _weather(city: str, unit: str = "celsius") -> str:
    wanted = city.strip().lower()
    for en, zh, sky, degrees in SAMPLE_WEATHER:
        if wanted.startswith((en.lower(), zh)):
            heat = f"{degrees} °C"
            if unit == "fahrenheit":
                heat = f"{degrees * 1.8 + 32:.0f} °F"
            return f"{city}: {sky}, {heat} (sample 示例数据)"
    known = ", ".join(row[0] for row in SAMPLE_WEATHER)
    return f"No sample data for {city}. Try: {known}."


@tool
def get_weather(
    city: Annotated[str, "City name. 城市名称。"],
) -> str:
    """Get a city's weather now. 查询城市的当前天气。"""
    return _weather(city)


class ForecastQuery(BaseModel):
    city: str = Field(description="City name. 城市名称。")
    unit: Literal["celsius", "fahrenheit"] = Field(
        default="celsius",
        description="Temperature unit. 摄氏度或华氏度。",
    )
    include_forecast: bool = Field(
        default=False,
        description="Add tomorrow's forecast. 含明天预报。",
    )


@tool(
    "get_weather_and_forecast",
    description="Get a city's weather, with the forecast "
    "for tomorrow. 查询城市天气及明天的天气预报。",
    args_schema=ForecastQuery,
)
def forecast(
    city: str,
    unit: str = "celsius",
    include_forecast: bool = False,
) -> str:
    today = _weather(city, unit)
    if include_forecast and "°" in today:
        return f"{today}. Tomorrow: light rain 小雨."
    return today


# Twins: only a named tool_choice tells them apart.
@tool
def get_weather1(
    city: Annotated[str, "City name. 城市名称。"],
) -> str:
    """Look up a city's weather. 获取城市天气。"""
    return f"Station 1 · {_weather(city)}"


@tool
def get_weather2(
    city: Annotated[str, "City name. 城市名称。"],
) -> str:
    """Look up a city's weather. 获取城市天气。"""
    return f"Station 2 · {_weather(city)}"
