# Model-labelled conversation for the tools in tools/, much of it aimed at known weak spots.
questions:
  Morning! What's the weather in Lyon?: get_weather(city="Lyon")
  Is it windy in Wellington?: get_weather(city="Wellington")
  I wonder if it's raining in Bergen: get_weather(city="Bergen")
  What's the weather like today in Kuala Lumpur?: get_weather(city="Kuala Lumpur")
  What time do they have in Tehran?: get_time(city="Tehran")
  Give me the exact time in Lima: get_time(city="Lima")
  Where's Meta's stock at today?: get_stock_price(company="Meta", timeframe="today")
  What's the share price of Toyota?: get_stock_price(company="Toyota")
  Show me recent headlines about Uber: search_news(company="Uber")
  What's 17 times 23?: calculator(operation="multiply", a=17, b=23)
  Find user 1001 for me: get_user_info(user_id="1001")
  Time in Rome and Oslo? >> Which is colder?:
  Weather in Rome? >> Time flies:
  Weather in Rome? >> What a great time:
  Weather in Rome? >> Thanks for the time:
  Weather in Rome? >> Good news:
  Weather in Rome? >> About time!:
  Next time, maybe:
  Good weather always cheers me up:
  Crazy weather, huh?:
  Breaking news never stops:
  My stock pot boiled over:
  Don't give me Apple's news:
  Can we talk about the weather?:
  Is weather forecasting hard?:
  What time is dinner?:
  Got time for a chat?:
  I have no time for the news:
  Snow is beautiful:
  Any good news?:
  台州天气如何: get_weather(city="台州")
  齐齐哈尔今天冷不冷啊: get_weather(city="齐齐哈尔")
  麻烦你查一下佛山天气: get_weather(city="佛山")
  想知道温州今天的天气: get_weather(city="温州")
  现在东莞天气好吗: get_weather(city="东莞")
  墨尔本此刻几点: get_time(city="墨尔本")
  宁德时代的股价: get_stock_price(company="宁德时代")
  美团最新的新闻有哪些: search_news(company="美团")
  网易股票现在什么价: get_stock_price(company="网易")
  23 乘 17 是几: calculator(operation="multiply", a=23, b=17)
  北京天气 >> 天气真好:
  北京天气 >> 好天气:
  北京天气 >> 有时间吗:
  北京和上海几点了 >> 哪个更冷:
  今天天气不太好:
  最近老下雨:
  时间宝贵:
  大家都在看新闻:
  聊聊天气吧:
  晚饭几点吃？:
  咱们几点见面？:
  你那边天气怎么样？:
  周末天气好就去爬山:
  炒股不如存钱:
  没什么新闻:
  别管几点了:
