# Model-labelled conversation for the tools in tools/.
questions:
  Hey, what's it like outside in Toronto, weather-wise?: get_weather(city="Toronto")
  Tell me the current weather for Buenos Aires: get_weather(city="Buenos Aires")
  is it raining in seattle right now: get_weather(city="seattle")
  How warm is Barcelona today?: get_weather(city="Barcelona")
  Can you get me the weather in Hong Kong, Taipei, and Manila?: get_weather(city="Hong Kong"), get_weather(city="Taipei"), get_weather(city="Manila")
  I'm flying to Denver tonight. Is it snowing there?: get_weather(city="Denver")
  What's Chicago's weather like?: get_weather(city="Chicago")
  What will the weather be in Athens tomorrow?: get_weather_and_forecast(city="Athens", include_forecast=True)
  What's the weather in Mexico City?: get_weather(city="Mexico City")
  Got the time in Nairobi?: get_time(city="Nairobi")
  I need to know what time it is in Los Angeles: get_time(city="Los Angeles")
  Give me both the time and the weather for Cairo: get_time(city="Cairo"), get_weather(city="Cairo")
  What is Netflix's stock trading at?: get_stock_price(company="Netflix")
  How are Intel shares performing this month?: get_stock_price(company="Intel", timeframe="month")
  Check on Tesla stock for me, would you?: get_stock_price(company="Tesla")
  Has there been any recent news on Samsung?: search_news(company="Samsung")
  Anything in the news?: get_news()
  What is 1024 divided by 16?: divide(a=1024, b=16)
  Can you calculate 23 times 19 for me?: calculator(operation="multiply", a=23, b=19)
  what's 15 minus 40: calculator(operation="subtract", a=15, b=40)
  Please add 120 to 305: add(a=120, b=305)
  What's the product of 9 and 12?: calculator(operation="multiply", a=9, b=12)
  Fetch the account info for user ID 1002: get_user_info(user_id="1002")
  Show flights from Sydney to Auckland for tomorrow: search_flights(origin="Sydney", destination="Auckland", date=TOMORROW)
  Find a coffee grinder for less than 400: search_products(query="coffee grinder", max_price=400)
  Do a web search for the history of Unicode: async_search(query="history of Unicode")
  I don't need the time, just the weather in Prague: get_weather(city="Prague")
  Tell me a joke and the time in Dublin: get_time(city="Dublin")
  Weather permitting, we'll hike on Sunday:
  Stock photos look so fake:
  Time is money:
  Great news everyone:
  Cold pizza beats hot salad:
  Flights to Tokyo cost a fortune these days:
  Apparently it rained in Paris all week:
  Tesla stock scares me:
  What's your opinion on the weather in England?:
  What does "bull market" mean for stocks?:
  Is time travel possible?:
  What time should I go to bed?:
  How many times a day should I brush my teeth?:
  Explain how a flight stays in the air:
  Name three songs about rain:
  Describe the news industry in one sentence:
  Pretend you are a weather presenter in London:
  Who reads the news on the BBC?:
  Where does snow come from?:
  Is Apple a good company to work for?:
  Leave the weather in Rome out of it:
  There's no point checking the time in Paris:
  I won't be needing flights from Rome to Paris tomorrow:
  Cancel my flight from Rome to Paris tomorrow:
  Delete user 1001:
  My kid is learning to add 2 and 2:
  Time in Cairo? >> and in Lagos: get_time(city="Lagos")
  Time in Cairo? >> Now do Berlin: get_time(city="Berlin")
  Time in Cairo? >> Is it hot there?: get_weather(city="Cairo")
  Time in Cairo? >> Perfect timing:
  Time in Cairo? >> And then what?:
  Weather in Oslo? >> That's too cold for me:
  Weather in Oslo? >> What should I pack?:
  Weather in Oslo? >> Brr, cold!:
  Nvidia's stock price? >> What about AMD?: get_stock_price(company="AMD")
  Nvidia's stock price? >> Is the price fair?:
  What's the weather like? >> I'm in Boston: get_weather(city="Boston")
  What's the weather like? >> Hmm, let me think:
  What's the stock price? >> Cancel:
  昆明今天的天气好不好: get_weather(city="昆明")
  我想问一下大连现在的气温: get_weather(city="大连")
  乌鲁木齐冷吗: get_weather(city="乌鲁木齐")
  劳驾看一下台北的天气: get_weather(city="台北")
  沈阳那边下雪了没有？: get_weather(city="沈阳")
  我在济南，今天天气怎么样？: get_weather(city="济南")
  分别查一下香港、澳门和珠海的天气: get_weather(city="香港"), get_weather(city="澳门"), get_weather(city="珠海")
  明天杭州天气如何？: get_weather_and_forecast(city="杭州", include_forecast=True)
  新加坡现在几点啦: get_time(city="新加坡")
  你知道迪拜现在的时间吗？: get_time(city="迪拜")
  告诉我曼谷的时间和天气: get_time(city="曼谷"), get_weather(city="曼谷")
  比亚迪股价多少了: get_stock_price(company="比亚迪")
  茅台的股票涨了吗: get_stock_price(company="茅台")
  给我找找关于小米的新闻: search_news(company="小米")
  最近有啥大新闻: get_news()
  播报一下今日头条: get_news()
  帮忙算下 144 除以 12: calculator(operation="divide", a=144, b=12)
  八乘九是多少: calculator(operation="multiply", a=8, b=9)
  200 减去 45 还剩多少: calculator(operation="subtract", a=200, b=45)
  ID 为 1002 的用户是谁: get_user_info(user_id="1002")
  我要查明天从西安到厦门的机票: search_flights(origin="西安", destination="厦门", date=TOMORROW)
  想买一台 5000 元以内的笔记本: search_products(query="笔记本", max_price=5000)
  帮我在网上查一下量子计算: async_search(query="量子计算")
  时间不用查，只要福州的天气: get_weather(city="福州")
  先讲个笑话，再查一下长春的天气: get_weather(city="长春")
  春天的天气说变就变:
  股票有风险，入市需谨慎:
  浪费时间:
  刚看完新闻:
  机票越来越贵:
  昨晚上海下了好大的雨:
  外面好像要下雨:
  特斯拉的股价跌得我心慌:
  你对最近的新闻有什么看法？:
  时间旅行可能吗？:
  我应该几点睡觉？:
  天气和气候有什么区别？:
  哪些歌是关于下雨的？:
  解释一下股价的涨跌原理:
  假装你是北京的天气主播:
  坐飞机安全吗？:
  苹果公司是谁创办的？:
  上海的天气就免了吧:
  懒得看新闻:
  不需要查东京的时间:
  帮我退掉明天北京到上海的机票:
  删除用户 1001:
  开罗几点了 >> 那柏林呢: get_time(city="柏林")
  开罗几点了 >> 那儿热不热？: get_weather(city="开罗")
  开罗几点了 >> 时间还早:
  沈阳天气 >> 换成大连: get_weather(city="大连")
  沈阳天气 >> 要穿羽绒服吗:
  沈阳天气 >> 冷死了:
  小米的股价 >> 那华为的呢？: get_stock_price(company="华为")
  小米的股价 >> 这个价格能买吗:
  天气如何？ >> 我在合肥: get_weather(city="合肥")
  天气如何？ >> 你猜:
  股价多少？ >> 不知道:
