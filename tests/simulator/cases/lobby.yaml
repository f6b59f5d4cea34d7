# Model-labelled conversation for the tools in tools/.
questions:
  Could you check the weather for Berlin?: get_weather(city="Berlin")
  what's the temperature in madrid: get_weather(city="madrid")
  Is it snowing in Moscow at the moment?: get_weather(city="Moscow")
  I'm curious about the weather in Cape Town: get_weather(city="Cape Town")
  How hot is it in Dubai today?: get_weather(city="Dubai")
  Paris weather: get_weather(city="Paris")
  Good morning! How is the weather in Seoul?: get_weather(city="Seoul")
  Will it rain in Shanghai tomorrow?: get_weather_and_forecast(city="Shanghai", include_forecast=True)
  What's the weather in Oslo in celsius?: get_weather_and_forecast(city="Oslo", unit="celsius")
  Do you happen to know the time in Mumbai?: get_time(city="Mumbai")
  What's the current time in San Francisco and Tokyo?: get_time(city="San Francisco"), get_time(city="Tokyo")
  I have a call with a client in Sydney. What time is it there?: get_time(city="Sydney")
  How much is Nvidia stock today?: get_stock_price(company="Nvidia", timeframe="today")
  Pull up Amazon's share price: get_stock_price(company="Amazon")
  What's the latest news about Google?: search_news(company="Google")
  Catch me up on the headlines: get_news()
  Show me the top news: get_news()
  What do you get if you multiply 14 by 3?: calculator(operation="multiply", a=14, b=3)
  Divide 90 by 4: divide(a=90, b=4)
  What's the sum of 18 and 24?: add(a=18, b=24)
  7 x 8: calculator(operation="multiply", a=7, b=8)
  Get me the details for user 1003: get_user_info(user_id="1003")
  Any flights from Beijing to Singapore on 2031-01-15?: search_flights(origin="Beijing", destination="Singapore", date="2031-01-15")
  I'm looking for a keyboard under 300: search_products(query="keyboard", max_price=300)
  Search online for vector databases: async_search(query="vector databases")
  Weather in Rome, and Tesla's stock price: get_weather(city="Rome"), get_stock_price(company="Tesla")
  Forget the time, what's the weather in Lima?: get_weather(city="Lima")
  Check the weather in Vienna and suggest an outfit: get_weather(city="Vienna")
  Who invented the weather forecast?:
  What causes rain in deserts?:
  How do I get better at managing time?:
  What is the best time to visit Kyoto?:
  How much time does it take to boil an egg?:
  Is fake news a big problem?:
  How do I make vegetable stock?:
  Should I invest in stocks or bonds?:
  Can you write a song about the weather in London?:
  Translate "nice weather" into French:
  How do you spell weather?:
  London weather is famously gloomy:
  Apple stock made my uncle rich:
  Rain ruined the picnic:
  No news is good news:
  Once upon a time in Hollywood:
  Time heals all wounds:
  The flight from Paris to Rome tomorrow got cancelled:
  I already know that 6 times 7 is 42:
  I've told you 3 times in 2 days:
  User 1001 complained again:
  Let's not talk about Tesla's stock:
  I wasn't asking about the time in Tokyo:
  Avoid the weather tool for Paris:
  Are you able to check the weather?:
  What tools do you have?:
  Do you ever get cold?:
  Who founded Microsoft?:
  Weather in Madrid? >> And Lisbon?: get_weather(city="Lisbon")
  Weather in Madrid? >> Same for Porto please: get_weather(city="Porto")
  Weather in Madrid? >> What's the local time there?: get_time(city="Madrid")
  Weather in Madrid? >> And you?:
  Weather in Madrid? >> Great, thanks for the weather update:
  Weather in Madrid? >> Is it time for a holiday?:
  Google's stock price? >> Is that good news?:
  What's the weather? >> In Dublin: get_weather(city="Dublin")
  What's the weather? >> Whatever:
  What time is it? >> Good question:
  武汉今天天气咋样: get_weather(city="武汉")
  帮我查查西安的天气吧: get_weather(city="西安")
  南京现在多少度？: get_weather(city="南京")
  我想看看哈尔滨的天气: get_weather(city="哈尔滨")
  你好，请问重庆现在下雨吗？: get_weather(city="重庆")
  能告诉我柏林的天气吗: get_weather(city="柏林")
  北京明天会下雨吗: get_weather_and_forecast(city="北京", include_forecast=True)
  上海的天气预报: get_weather_and_forecast(city="上海", include_forecast=True)
  今天去苏州要带伞吗: get_weather(city="苏州")
  莫斯科现在是什么时间: get_time(city="莫斯科")
  现在洛杉矶几点钟: get_time(city="洛杉矶")
  报一下首尔和东京的时间: get_time(city="首尔"), get_time(city="东京")
  英伟达的股价现在是多少: get_stock_price(company="英伟达")
  看下小米这个月的股价: get_stock_price(company="小米", timeframe="month")
  华为有什么最新消息吗: search_news(company="华为")
  给我看看今天的新闻: get_news()
  18 乘 6 得多少: calculator(operation="multiply", a=18, b=6)
  一百减三十七是多少: calculator(operation="subtract", a=100, b=37)
  45 加 55 得几: add(a=45, b=55)
  帮我调出用户 1003 的资料: get_user_info(user_id="1003")
  有没有明天北京飞广州的航班: search_flights(origin="北京", destination="广州", date=TOMORROW)
  有没有 300 元以下的鼠标: search_products(query="鼠标", max_price=300)
  上网搜一下向量数据库: async_search(query="向量数据库")
  查下天津的天气和腾讯的股价: get_weather(city="天津"), get_stock_price(company="腾讯")
  股价先不管，厦门天气如何: get_weather(city="厦门")
  天气预报是谁发明的？:
  怎样合理安排时间？:
  煮鸡蛋要多长时间？:
  什么时间去云南最好？:
  新手怎么买股票？:
  假新闻怎么辨别？:
  下雨是怎么形成的？:
  帮我写一篇关于北京天气的作文:
  把“今天天气很好”翻译成英文:
  伦敦的天气一向糟糕:
  苹果股价让我亏惨了:
  坏消息传千里:
  时间不等人:
  山里天气多变:
  周末天气转凉:
  用户 1001 又来投诉了:
  明天北京到上海的航班取消了:
  我早就知道 3 加 5 等于 8:
  甭查北京天气了:
  没人问你东京几点:
  你会查天气吗？:
  你怕冷吗？:
  你有时间吗？:
  武汉天气 >> 长沙呢？: get_weather(city="长沙")
  武汉天气 >> 再看看南昌的: get_weather(city="南昌")
  武汉天气 >> 当地几点了: get_time(city="武汉")
  武汉天气 >> 那晚饭呢？:
  武汉天气 >> 这么热怎么办:
  谷歌的股价 >> 这算好消息吗？:
  查一下天气 >> 青岛: get_weather(city="青岛")
  查一下天气 >> 随便:
  几点了？ >> 好的:
