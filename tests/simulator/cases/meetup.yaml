# Model-labelled conversation for the tools in tools/.
questions:
  Hello there, how's the weather in Stockholm today?: get_weather(city="Stockholm")
  Can you look up the weather in Rio de Janeiro?: get_weather(city="Rio de Janeiro")
  What's the temperature like in Warsaw right now?: get_weather(city="Warsaw")
  Tokyo weather today: get_weather(city="Tokyo")
  how cold is it in montreal: get_weather(city="montreal")
  Do I need an umbrella in Manchester today?: get_weather(city="Manchester")
  Let me know the weather in Venice and Milan: get_weather(city="Venice"), get_weather(city="Milan")
  I'm visiting Istanbul. How's the weather?: get_weather(city="Istanbul")
  What's tomorrow's weather in Geneva, in Fahrenheit?: get_weather_and_forecast(city="Geneva", unit="fahrenheit", include_forecast=True)
  What time is it right now in Jakarta?: get_time(city="Jakarta")
  Local time in Reykjavik?: get_time(city="Reykjavik")
  Please tell me the time in Paris and the weather in Berlin: get_time(city="Paris"), get_weather(city="Berlin")
  What's the current price of Adobe stock?: get_stock_price(company="Adobe")
  How did Apple's stock do this week?: get_stock_price(company="Apple", timeframe="week")
  Is there any news about OpenAI?: search_news(company="OpenAI")
  What's happening in the news today?: get_news()
  I'd like to hear the headlines: get_news()
  What is 72 divided by 8?: divide(a=72, b=8)
  How much is 19 times 21?: calculator(operation="multiply", a=19, b=21)
  Add 340 and 85 together: add(a=340, b=85)
  Take 1000 minus 275: calculator(operation="subtract", a=1000, b=275)
  Can you pull up user 1002's profile?: get_user_info(user_id="1002")
  I need a flight from Chicago to Miami on 2031-07-04: search_flights(origin="Chicago", destination="Miami", date="2031-07-04")
  I want to buy a monitor under 1500: search_products(query="monitor", max_price=1500)
  Search the internet for sourdough starters: async_search(query="sourdough starters")
  Which city is hotter, Cairo or Athens?: get_weather(city="Cairo"), get_weather(city="Athens")
  Get the weather in Bern and write a tweet about it: get_weather(city="Bern")
  Please don't tell me the weather in Oslo:
  I'm not interested in Tesla's stock:
  Skip the news today:
  No flights, I'm taking the train:
  The weather has been crazy lately:
  I check the time way too often:
  What lovely weather:
  That's news to me:
  Rainy days make me sleepy:
  Talk to you next time:
  My flight to Berlin was so bumpy:
  Apple shares plunged yesterday, sadly:
  It took me 3 times as long:
  Do you think weather affects mood?:
  What is a weather front?:
  Why do stock prices go up?:
  Write a limerick about time zones:
  Tell me a fun fact about snow:
  Who is the CEO of Tesla?:
  What is the population of Tokyo?:
  Weather in Bern? >> What about Basel?: get_weather(city="Basel")
  Weather in Bern? >> And what's the time there now?: get_time(city="Bern")
  Weather in Bern? >> Nice, thanks:
  Weather in Bern and Basel? >> Which is better for a picnic?:
  Weather in Bern? >> I hope it stays sunny:
  Adobe's stock price? >> Is it a good time to sell?:
  Adobe's stock price? >> And Intel's?: get_stock_price(company="Intel")
  How's the weather? >> San Diego: get_weather(city="San Diego")
  How's the weather? >> No thanks:
  长沙现在天气怎么样啊？: get_weather(city="长沙")
  请帮我查询一下南宁的天气: get_weather(city="南宁")
  今天石家庄气温多少: get_weather(city="石家庄")
  海口今天热吗？: get_weather(city="海口")
  我想知道东京和大阪的天气: get_weather(city="东京"), get_weather(city="大阪")
  能帮我看一下伦敦现在的天气吗？: get_weather(city="伦敦")
  我马上到厦门，天气如何？: get_weather(city="厦门")
  广州明天的天气怎么样: get_weather_and_forecast(city="广州", include_forecast=True)
  巴黎现在几点了呢: get_time(city="巴黎")
  请告诉我悉尼的时间: get_time(city="悉尼")
  纽约和伦敦分别是几点？: get_time(city="纽约"), get_time(city="伦敦")
  阿里巴巴的股价是多少？: get_stock_price(company="阿里巴巴")
  百度股票本周表现如何: get_stock_price(company="百度", timeframe="week")
  有关于英伟达的新闻吗: search_news(company="英伟达")
  今天有什么重要新闻？: get_news()
  72 除以 8 等于几: divide(a=72, b=8)
  算算 19 乘 21: calculator(operation="multiply", a=19, b=21)
  340 加上 85 是多少？: add(a=340, b=85)
  查一下 ID 是 1001 的用户: get_user_info(user_id="1001")
  帮我搜明天从重庆到青岛的航班: search_flights(origin="重庆", destination="青岛", date=TOMORROW)
  我想买一个 1500 元以下的显示器: search_products(query="显示器", max_price=1500)
  搜索一下强化学习: async_search(query="强化学习")
  大连和青岛哪个更冷？: get_weather(city="大连"), get_weather(city="青岛")
  看看西安天气，再推荐个景点: get_weather(city="西安")
  不要告诉我上海的天气:
  我对股价没兴趣:
  今天不看新闻:
  航班不用查了，谢谢:
  最近天气变化好大:
  时间过得飞快:
  这可是大新闻:
  下雨天让人想睡觉:
  改天有时间再聊:
  上次的航班颠簸得厉害:
  腾讯股价昨天跌惨了:
  天气会影响心情吗？:
  什么是冷空气？:
  股价为什么会涨？:
  写一段描写下雪的话:
  给我讲个关于时间的故事:
  特斯拉的老板是谁？:
  东京有多少人口？:
  长沙天气 >> 武汉的呢？: get_weather(city="武汉")
  长沙天气 >> 那边现在几点？: get_time(city="长沙")
  长沙天气 >> 好的，多谢:
  长沙和武汉的天气 >> 哪个更适合旅游？:
  长沙天气 >> 希望别下雨:
  百度的股价 >> 现在适合卖吗？:
  天气怎么样 >> 珠海: get_weather(city="珠海")
  天气怎么样 >> 不用了:
