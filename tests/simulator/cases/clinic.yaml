# Model-labelled conversation for tools that are not bundled.
tools:
  refill_prescription: [Refill a prescription., {rx_number: Prescription number}]
  wait_time: [Get the current waiting time at a clinic., {clinic: Clinic name}]
  cancel_appointment: [Cancel an appointment., {appointment_id: }]
  lab_results: [Fetch the lab results of a patient., {patient_id: }]
  order_masks: [Order boxes of face masks., {boxes int: }]
  find_dentist: [Find a dentist in a city., {city: }]
  set_bed: [Raise or lower the bed., {position up|down: }]
  river_level: [Water level of a river., {river: }]
  mute_tv: [Mute the television.]
  query_points: [查询会员卡的积分, {card_id: 会员卡号}]
  metro_last: [查询地铁站的末班车时间, {station: 车站名称}]
  order_water: [订购桶装水, {count int: 桶数}]
  dish_price: [查询菜品的价格, {dish: 菜品名称}]
  purifier: [打开或关闭空气净化器, {state on|off: }]
  cinema_shows: [查询电影院今天的排片, {cinema: 影院名称}]
questions:
  Refill prescription RX4410: refill_prescription(rx_number="RX4410")
  Could you refill my prescription RX77 for me?: refill_prescription(rx_number="RX77")
  Don't refill RX4410 just yet:
  Prescription RX4410 makes me dizzy:
  How long is the wait at Riverside?: wait_time(clinic="Riverside")
  What's the waiting time at Oak Street?: wait_time(clinic="Oak Street")
  I hate waiting:
  Cancel appointment A301, I can't make it: cancel_appointment(appointment_id="A301")
  Appointment A301 went well:
  Are the lab results for patient 8812 ready?: lab_results(patient_id="8812")
  Pull up the lab results of patient P45: lab_results(patient_id="P45")
  Be patient with me:
  Order 6 more boxes of masks: order_masks(boxes=6)
  We used 6 boxes of masks last week:
  Can you recommend a dentist in Bristol?: find_dentist(city="Bristol")
  Find me a dentist near Cardiff: find_dentist(city="Cardiff")
  Dentists terrify me:
  Put the bed down: set_bed(position="down")
  Time for bed:
  How high is the Thames river today?: river_level(river="Thames")
  Water level of the Rhine and the Danube: river_level(river="Rhine"), river_level(river="Danube")
  Cry me a river:
  Mute the TV: mute_tv()
  Television rots your brain:
  Wait time at Riverside? >> And at Hillview?: wait_time(clinic="Hillview")
  Cancel my appointment >> A88: cancel_appointment(appointment_id="A88")
  Cancel my appointment >> One second:
  会员卡 660021 有多少积分: query_points(card_id="660021")
  帮我查查卡号 V8812 的积分: query_points(card_id="V8812")
  积分没什么用:
  西直门的末班车是几点: metro_last(station="西直门")
  人民广场站末班车时间: metro_last(station="人民广场站")
  昨晚没赶上末班车:
  帮我订 3 桶桶装水: order_water(count=3)
  家里还有 3 桶桶装水:
  麻婆豆腐多少钱: dish_price(dish="麻婆豆腐")
  水煮鱼的价格是多少？: dish_price(dish="水煮鱼")
  价格有点贵:
  把空气净化器打开: purifier(state="on")
  关掉净化器: purifier(state="off")
  净化器先别关:
  净化器开着吗？:
  万达影城今天有什么排片: cinema_shows(cinema="万达影城")
  好久没去电影院:
  西直门的末班车是几点 >> 东单呢: metro_last(station="东单")
  查积分 >> 660021: query_points(card_id="660021")
